# Has the variables, goals and output files of koboldcpp, and none of its code.
ROCM_PATH ?= /opt/rocm
GPU_TARGETS ?= gfx906
HCC := $(ROCM_PATH)/llvm/bin/clang
HCXX := $(ROCM_PATH)/llvm/bin/clang++

ifndef LLAMA_PORTABLE
CFLAGS += -march=native
else ifdef LLAMA_NOAVX1
CFLAGS += -mssse3
else ifdef LLAMA_NOAVX2
CFLAGS += -mavx
else
CFLAGS += -mavx2
endif

ifndef LLAMA_NO_WMMA
HIPFLAGS += $(if $(wildcard /opt/rocm/include/rocwmma),-DGGML_HIP_ROCWMMA_FATTN)
endif
HIPFLAGS2 += $(addprefix --offload-arch=,$(GPU_TARGETS))

cpu.o: cpu.c
	$(CC) $(CFLAGS) -fPIC -c $< -o $@
hip.o: hip.cpp
	$(HCXX) $(HIPFLAGS) $(HIPFLAGS2) -fPIC -x hip -c $< -o $@

koboldcpp_default koboldcpp_noavx2: cpu.o
	$(CXX) $^ -shared -o $@.so
ifdef LLAMA_HIPBLAS
koboldcpp_hipblas: cpu.o hip.o
	$(CXX) $^ -shared -o $@.so -L$(ROCM_PATH)/lib -Wl,-rpath=$(ROCM_PATH)/lib -lhipblas -lamdhip64
endif
