// The runtime calls that <cuguard/auto.hpp> hooks, and how a file's calls are redirected to the hooks. Macros
// only, with no include: .cpp files and nvcc's last host pass read it ahead of their first line.
#ifndef CUGUARD_DETAIL_HOOKED_CALLS

// Each row is X(F, function, suffix of its twin, call_role, parameter types...), and F is passed through.
// CUDA's headers turn a name into its twin with a macro, so an X that needs the plain name uses # or ##.
// clang-format off
#define CUGUARD_DETAIL_HOOKED_CALLS(X, F) \
  X(F, cudaMalloc, _none, allocation, void**, size_t) \
  X(F, cudaMallocManaged, _none, allocation, void**, size_t, unsigned) \
  X(F, cudaMallocHost, _none, allocation, void**, size_t) \
  X(F, cudaHostAlloc, _none, allocation, void**, size_t, unsigned) \
  X(F, cudaMallocAsync, _ptsz, allocation, void**, size_t, cudaStream_t) \
  X(F, cudaMallocFromPoolAsync, _ptsz, allocation, void**, size_t, cudaMemPool_t, cudaStream_t) \
  X(F, cudaMallocPitch, _none, shaped_allocation, void**, size_t*, size_t, size_t) \
  X(F, cudaMalloc3D, _none, shaped_allocation, cudaPitchedPtr*, cudaExtent) \
  X(F, cudaMallocArray, _none, shaped_allocation, cudaArray_t*, const cudaChannelFormatDesc*, size_t, size_t, unsigned) \
  X(F, cudaMalloc3DArray, _none, shaped_allocation, cudaArray_t*, const cudaChannelFormatDesc*, cudaExtent, unsigned) \
  X(F, cudaMallocMipmappedArray, _none, shaped_allocation, cudaMipmappedArray_t*, const cudaChannelFormatDesc*, cudaExtent, unsigned, unsigned) \
  \
  X(F, cudaFree, _none, deallocation, void*) \
  X(F, cudaFreeAsync, _ptsz, deallocation, void*, cudaStream_t) \
  X(F, cudaFreeHost, _none, deallocation, void*) \
  X(F, cudaFreeArray, _none, deallocation, cudaArray_t) \
  X(F, cudaFreeMipmappedArray, _none, deallocation, cudaMipmappedArray_t) \
  \
  X(F, cudaMemcpy, _ptds, copy, void*, const void*, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpyAsync, _ptsz, copy, void*, const void*, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpyPeer, _none, copy, void*, int, const void*, int, size_t) \
  X(F, cudaMemcpyPeerAsync, _none, copy, void*, int, const void*, int, size_t, cudaStream_t) \
  X(F, cudaMemcpyWithAttributesAsync, _ptsz, copy, void*, const void*, size_t, cudaMemcpyAttributes*, cudaStream_t) \
  X(F, cudaMemcpyToSymbol, _ptds, copy_to_symbol, const void*, const void*, size_t, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpyToSymbolAsync, _ptsz, copy_to_symbol, const void*, const void*, size_t, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpyFromSymbol, _ptds, copy_from_symbol, void*, const void*, size_t, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpyFromSymbolAsync, _ptsz, copy_from_symbol, void*, const void*, size_t, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpy2D, _ptds, shaped_copy, void*, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpy2DAsync, _ptsz, shaped_copy, void*, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpy3D, _ptds, shaped_copy, const cudaMemcpy3DParms*) \
  X(F, cudaMemcpy3DAsync, _ptsz, shaped_copy, const cudaMemcpy3DParms*, cudaStream_t) \
  X(F, cudaMemcpy3DPeer, _ptds, shaped_copy, const cudaMemcpy3DPeerParms*) \
  X(F, cudaMemcpy3DPeerAsync, _ptsz, shaped_copy, const cudaMemcpy3DPeerParms*, cudaStream_t) \
  X(F, cudaMemcpy3DWithAttributesAsync, _ptsz, shaped_copy, cudaMemcpy3DBatchOp*, unsigned long long, cudaStream_t) \
  X(F, cudaMemcpyBatchAsync, _ptsz, shaped_copy, CUGUARD_DETAIL_BATCH_TYPES) \
  X(F, cudaMemcpy3DBatchAsync, _ptsz, shaped_copy, CUGUARD_DETAIL_3D_BATCH_TYPES) \
  X(F, cudaMemcpyToArray, _ptds, shaped_copy, cudaArray_t, size_t, size_t, const void*, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpyToArrayAsync, _ptsz, shaped_copy, cudaArray_t, size_t, size_t, const void*, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpyFromArray, _ptds, shaped_copy, void*, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpyFromArrayAsync, _ptsz, shaped_copy, void*, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpyArrayToArray, _ptds, shaped_copy, cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpy2DToArray, _ptds, shaped_copy, cudaArray_t, size_t, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpy2DToArrayAsync, _ptsz, shaped_copy, cudaArray_t, size_t, size_t, const void*, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpy2DFromArray, _ptds, shaped_copy, void*, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind) \
  X(F, cudaMemcpy2DFromArrayAsync, _ptsz, shaped_copy, void*, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind, cudaStream_t) \
  X(F, cudaMemcpy2DArrayToArray, _ptds, shaped_copy, cudaArray_t, size_t, size_t, cudaArray_const_t, size_t, size_t, size_t, size_t, cudaMemcpyKind) \
  \
  X(F, cudaMemset, _ptds, fill, void*, int, size_t) \
  X(F, cudaMemsetAsync, _ptsz, fill, void*, int, size_t, cudaStream_t) \
  X(F, cudaMemset2D, _ptds, shaped_fill, void*, size_t, int, size_t, size_t) \
  X(F, cudaMemset2DAsync, _ptsz, shaped_fill, void*, size_t, int, size_t, size_t, cudaStream_t) \
  X(F, cudaMemset3D, _ptds, shaped_fill, cudaPitchedPtr, int, cudaExtent) \
  X(F, cudaMemset3DAsync, _ptsz, shaped_fill, cudaPitchedPtr, int, cudaExtent, cudaStream_t) \
  \
  X(F, cudaDeviceSynchronize, _none, device_wait) \
  X(F, cudaThreadSynchronize, _none, device_wait) \
  X(F, cudaStreamSynchronize, _ptsz, stream_wait, cudaStream_t) \
  X(F, cudaEventSynchronize, _none, event_wait, cudaEvent_t) \
  X(F, cudaStreamWaitEvent, _ptsz, other_wait, cudaStream_t, cudaEvent_t, unsigned) \
  X(F, cudaExecutionCtxSynchronize, _none, other_wait, cudaExecutionContext_st*) \
  X(F, cudaExecutionCtxWaitEvent, _none, other_wait, cudaExecutionContext_st*, cudaEvent_t) \
  X(F, cudaStreamQuery, _ptsz, stream_query, cudaStream_t) \
  X(F, cudaEventQuery, _none, event_query, cudaEvent_t) \
  X(F, cudaEventRecord, _ptsz, event_record, cudaEvent_t, cudaStream_t) \
  X(F, cudaEventRecordWithFlags, _ptsz, event_record, cudaEvent_t, cudaStream_t, unsigned) \
  X(F, cudaSetDevice, _none, device_switch, int) \
  \
  X(F, cudaStreamBeginCapture, _ptsz, capture_start, cudaStream_t, cudaStreamCaptureMode) \
  X(F, cudaStreamBeginCaptureToGraph, _ptsz, capture_start, cudaStream_t, cudaGraph_t, const cudaGraphNode_t*, const cudaGraphEdgeData_st*, size_t, cudaStreamCaptureMode) \
  X(F, cudaStreamEndCapture, _ptsz, capture_end, cudaStream_t, cudaGraph_t*) \
  X(F, cudaGraphLaunch, _ptsz, graph_launch, cudaGraphExec_t, cudaStream_t) \
  X(F, cudaLaunchHostFunc, _ptsz, host_function, cudaStream_t, cudaHostFn_t, void*) \
  X(F, cudaStreamAddCallback, _ptsz, host_function, cudaStream_t, cudaStreamCallback_t, void*, unsigned) \
  \
  X(F, cudaGetLastError, _none, error_query) \
  X(F, cudaPeekAtLastError, _none, error_query) \
  X(F, cudaFuncGetAttributes, _none, kernel_query, cudaFuncAttributes*, const void*) \
  X(F, cudaFuncSetAttribute, _none, question, const void*, cudaFuncAttribute, int) \
  X(F, cudaGetSymbolAddress, _none, question, void**, const void*) \
  X(F, cudaMemGetInfo, _none, question, size_t*, size_t*) \
  X(F, cudaHostRegister, _none, question, void*, size_t, unsigned) \
  X(F, cudaHostUnregister, _none, question, void*) \
  X(F, cudaEventCreate, _none, question, cudaEvent_t*) \
  X(F, cudaEventCreateWithFlags, _none, question, cudaEvent_t*, unsigned) \
  X(F, cudaEventElapsedTime, _v2, question, float*, cudaEvent_t, cudaEvent_t) \
  X(F, cudaEventDestroy, _none, question, cudaEvent_t) \
  X(F, cudaStreamCreate, _none, question, cudaStream_t*) \
  X(F, cudaStreamCreateWithFlags, _none, question, cudaStream_t*, unsigned) \
  X(F, cudaStreamCreateWithPriority, _none, question, cudaStream_t*, unsigned, int) \
  X(F, cudaStreamDestroy, _none, stream_destruction, cudaStream_t) \
  X(F, cudaGraphInstantiate, _none, question, cudaGraphExec_t*, cudaGraph_t, unsigned long long) \
  X(F, cudaDeviceReset, _none, question)
// clang-format on

#define CUGUARD_DETAIL_IF_TWIN_none(...)
#define CUGUARD_DETAIL_IF_TWIN_ptds(...) __VA_ARGS__
#define CUGUARD_DETAIL_IF_TWIN_ptsz(...) __VA_ARGS__
#define CUGUARD_DETAIL_IF_TWIN_v2(...) __VA_ARGS__

// A weak reference lets a runtime lack the function, but does not make the linker take a mock or a wrapper
// from an archive or a shared library. So references are strong to these, which every runtime has.
#define CUGUARD_DETAIL_BINDING_cudaMalloc , globl
#define CUGUARD_DETAIL_BINDING_cudaMallocManaged , globl
#define CUGUARD_DETAIL_BINDING_cudaMallocHost , globl
#define CUGUARD_DETAIL_BINDING_cudaHostAlloc , globl
#define CUGUARD_DETAIL_BINDING_cudaFree , globl
#define CUGUARD_DETAIL_BINDING_cudaFreeHost , globl
#define CUGUARD_DETAIL_BINDING_cudaMemcpy , globl
#define CUGUARD_DETAIL_BINDING_cudaMemcpyAsync , globl
#define CUGUARD_DETAIL_BINDING_cudaMemset , globl
#define CUGUARD_DETAIL_BINDING_cudaMemsetAsync , globl
#define CUGUARD_DETAIL_BINDING_cudaDeviceSynchronize , globl
#define CUGUARD_DETAIL_BINDING_cudaStreamSynchronize , globl
#define CUGUARD_DETAIL_BINDING_cudaEventRecord , globl
#define CUGUARD_DETAIL_BINDING_cudaEventSynchronize , globl
#define CUGUARD_DETAIL_BINDING_cudaSetDevice , globl
#define CUGUARD_DETAIL_BINDING_cudaGetLastError , globl
#define CUGUARD_DETAIL_BINDING_cudaPeekAtLastError , globl
#define CUGUARD_DETAIL_BINDING_cudaMemGetInfo , globl
#define CUGUARD_DETAIL_BINDING_cudaStreamCreate , globl
#define CUGUARD_DETAIL_BINDING_cudaEventCreate , globl
#define CUGUARD_DETAIL_SECOND_OF(first, second, ...) second
#define CUGUARD_DETAIL_SECOND(...) CUGUARD_DETAIL_SECOND_OF(__VA_ARGS__)
#define CUGUARD_DETAIL_BINDING_FOR(ending) CUGUARD_DETAIL_SECOND(CUGUARD_DETAIL_BINDING##ending, weak, )

// A hook is named after its family and its function. A family is all that the caller's flags decide: the
// level of checking, the release, the ABI of std::string and CUGUARD_ON_ERROR.
#define CUGUARD_DETAIL_HOOK_FAMILY(level, abi, policy) \
  CUGUARD_DETAIL_JOIN(                                 \
      level, call,                                     \
      CUGUARD_DETAIL_JOIN(abi, CUGUARD_VERSION_MAJOR, CUGUARD_VERSION_MINOR, CUGUARD_VERSION_PATCH), policy)
// Ahead of the first standard header, only a -D flag shows the ABI.
#if defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI
#define CUGUARD_DETAIL_HOOK_ABI old_abi
#else
#define CUGUARD_DETAIL_HOOK_ABI usual_abi
#endif
#if defined(CUGUARD_DETAIL_SANITIZES)
#define CUGUARD_DETAIL_LEVEL cuguard_sanitize
#else
#define CUGUARD_DETAIL_LEVEL cuguard_auto
#endif
#define CUGUARD_DETAIL_THIS_FAMILY \
  CUGUARD_DETAIL_HOOK_FAMILY(CUGUARD_DETAIL_LEVEL, CUGUARD_DETAIL_HOOK_ABI, CUGUARD_DETAIL_ON_ERROR)
#define CUGUARD_DETAIL_HOOK_NAME(family, function) family##_##function
// For hot/own_definitions.hpp: the family under which nvcc compiles the hooks header-only, and the start of
// an assembler symbol by which a hook says that it is one.
#define CUGUARD_DETAIL_INCLUDED_FAMILY CUGUARD_DETAIL_PASTE(CUGUARD_DETAIL_THIS_FAMILY, _included)
#define CUGUARD_DETAIL_HOOK_MARK ".Lhook_"

// The pragma expands macros, so the hook's name follows suit: -DcudaThreadSynchronize=cudaDeviceSynchronize
// is common. clang warns of each C++ overload that the pragma leaves alone.
#define CUGUARD_DETAIL_REDIRECT_ONE(family, function) \
  _Pragma(CUGUARD_DETAIL_QUOTE(redefine_extname function CUGUARD_DETAIL_HOOK_NAME(family, function)))
#define CUGUARD_DETAIL_REDIRECT_ROW(family, function, twin, ...) \
  CUGUARD_DETAIL_REDIRECT_ONE(family, function)                  \
  CUGUARD_DETAIL_IF_TWIN##twin(CUGUARD_DETAIL_REDIRECT_ONE(family, function##twin))
#if defined(__clang__)
#define CUGUARD_DETAIL_REDIRECT_CALLS(family)       \
  _Pragma("clang diagnostic ignored \"-Wpragmas\"") \
      CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_REDIRECT_ROW, family)
#else
#define CUGUARD_DETAIL_REDIRECT_CALLS(family) CUGUARD_DETAIL_HOOKED_CALLS(CUGUARD_DETAIL_REDIRECT_ROW, family)
#endif

#endif
