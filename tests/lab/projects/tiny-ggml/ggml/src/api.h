#pragma once

#if defined(_WIN32) && !defined(__HIP_DEVICE_COMPILE__)
#define API __declspec(dllexport)
#else
#define API
#endif

#ifdef __cplusplus
extern "C"
#endif
API int ggml_base_init(void);
