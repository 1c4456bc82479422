#pragma once

typedef void *hipblasHandle_t;
extern "C" int hipblasCreate(hipblasHandle_t *handle);
