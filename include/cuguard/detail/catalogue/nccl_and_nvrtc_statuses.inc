// The statuses of NCCL and NVRTC.
    {api::nccl, 0, "ncclSuccess", false,
     "the NCCL call succeeded",
     "nothing needs fixing; a collective is only queued, so poll ncclCommGetAsyncError while you wait "
     "for it"},
    {api::nccl, 1, "ncclUnhandledCudaError", true,
     "a CUDA call inside NCCL failed",
     "run with NCCL_DEBUG=WARN, which prints that call's error\n"
     "likely causes are a full GPU, an earlier kernel fault, or an NCCL built for a newer CUDA than the "
     "driver supports"},
    {api::nccl, 2, "ncclSystemError", false,
     "a system or network call inside NCCL failed",
     "run with NCCL_DEBUG=WARN to see which call\n"
     "in a container, enlarge /dev/shm and allow locked memory: --shm-size=1g --ulimit memlock=-1\n"
     "between nodes, name the right interface in NCCL_SOCKET_IFNAME, and check the firewall"},
    {api::nccl, 3, "ncclInternalError", false,
     "one of NCCL's own checks failed",
     "run with NCCL_DEBUG=INFO, and check that every rank has the same NCCL release, network plugin and "
     "NCCL_ settings"},
    {api::nccl, 4, "ncclInvalidArgument", false,
     "NCCL rejected an argument",
     "check for a null communicator or buffer, a rank or root outside the communicator, and a data type "
     "or reduction that this NCCL lacks"},
    {api::nccl, 5, "ncclInvalidUsage", false,
     "the NCCL calls do not fit together",
     "two ranks may be on the same GPU: select the device by the rank within the node before creating "
     "the communicator\n"
     "check that ncclGroupStart and ncclGroupEnd pair up; NCCL_DEBUG=WARN prints the reason"},
    {api::nccl, 6, "ncclRemoteError", false,
     "another rank exited, or the network to it failed",
     "the cause is usually elsewhere: find the rank that failed first, and read its log; then abort the "
     "communicator with ncclCommAbort"},
    {api::nccl, 7, "ncclInProgress", false,
     "the NCCL operation is still under way, which is not a failure",
     "on a non-blocking communicator, poll ncclCommGetAsyncError until it stops giving this, before the "
     "next call", route::pending},
    {api::nccl, 8, "ncclTimeout", false,
     "an NCCL operation reached its time limit",
     "look for a rank that died, hangs, or issues its collectives in another order; NCCL_DEBUG=INFO on "
     "every rank shows how far each got"},
    {api::nvrtc, 0, "NVRTC_SUCCESS", false,
     "the NVRTC call succeeded",
     "nothing needs fixing; nvrtcGetProgramLog may still hold warnings"},
    {api::nvrtc, 1, "NVRTC_ERROR_OUT_OF_MEMORY", false,
     "NVRTC ran out of host memory",
     "compile fewer programs at once, and free each with nvrtcDestroyProgram; GPU memory plays no part"},
    {api::nvrtc, 2, "NVRTC_ERROR_PROGRAM_CREATION_FAILURE", false,
     "NVRTC could not create the program",
     "check that the source, the headers and their names given to nvrtcCreateProgram are NUL-terminated "
     "strings"},
    {api::nvrtc, 3, "NVRTC_ERROR_INVALID_INPUT", false,
     "NVRTC rejected an argument",
     "check for a null source or output pointer, and that the counts of headers and options match their "
     "arrays"},
    {api::nvrtc, 4, "NVRTC_ERROR_INVALID_PROGRAM", false,
     "the NVRTC program is not a live one",
     "check that nvrtcCreateProgram succeeded, and that nvrtcDestroyProgram has not run on it"},
    {api::nvrtc, 5, "NVRTC_ERROR_INVALID_OPTION", false,
     "NVRTC rejected a compiler option",
     "nvrtcGetProgramLog names it; often it is an architecture that this NVRTC does not know yet, or has "
     "dropped\n"
     "for a GPU newer than NVRTC, clamp the target to the newest that nvrtcGetSupportedArchs lists, and "
     "ask for PTX (compute_XY); for a GPU older than all of them, use an older NVRTC\n"
     "pass each option as its own string; not all of nvcc's options exist here"},
    {api::nvrtc, 6, "NVRTC_ERROR_COMPILATION", false,
     "the source did not compile under NVRTC",
     "read the compiler's messages with nvrtcGetProgramLog\n"
     "NVRTC does not search the host's include folders: pass -I for the CUDA headers, and use "
     "<cuda/std/...> in place of standard ones"},
    {api::nvrtc, 7, "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE", false,
     "NVRTC could not load or use its built-in definitions",
     "put the libnvrtc-builtins of exactly this NVRTC release on the loader's path"},
    {api::nvrtc, 8, "NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION", false,
     "a name was registered with NVRTC after the program was compiled",
     "call nvrtcAddNameExpression before nvrtcCompileProgram"},
    {api::nvrtc, 9, "NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION", false,
     "a mangled name was asked of NVRTC before the program was compiled",
     "call nvrtcGetLoweredName only after nvrtcCompileProgram has succeeded"},
    {api::nvrtc, 10, "NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID", false,
     "NVRTC does not know this name expression",
     "give nvrtcGetLoweredName exactly the string that nvrtcAddNameExpression was given; it must name a "
     "kernel or a device variable"},
    {api::nvrtc, 11, "NVRTC_ERROR_INTERNAL_ERROR", false,
     "NVRTC failed internally",
     "read nvrtcGetProgramLog, try another NVRTC release, and reduce the source to a case that NVIDIA "
     "can reproduce"},
    {api::nvrtc, 12, "NVRTC_ERROR_TIME_FILE_WRITE_FAILED", false,
     "NVRTC could not write its file of timings",
     "give --time a path in a folder that exists and is writable, or drop the option"},
    {api::nvrtc, 13, "NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED", false,
     "NVRTC did not try to create a precompiled header",
     "that is expected when an existing one was used; otherwise compile with --pch or --create-pch"},
    {api::nvrtc, 14, "NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED", false,
     "NVRTC's heap for precompiled headers is too small",
     "pass the size from nvrtcGetPCHHeapSizeRequired to nvrtcSetPCHHeapSize, then compile again"},
    {api::nvrtc, 15, "NVRTC_ERROR_PCH_CREATE", false,
     "NVRTC could not create the precompiled header",
     "read nvrtcGetProgramLog, and check that the folder for it exists and is writable"},
    {api::nvrtc, 16, "NVRTC_ERROR_CANCELLED", false,
     "the NVRTC compilation was cancelled",
     "the callback given to nvrtcSetFlowCallback asked for that: have it return 0 to let compilation go "
     "on"},
    {api::nvrtc, 17, "NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED", false,
     "NVRTC could not write its time trace",
     "give --fdevice-time-trace a path in a folder that exists and is writable, or drop the option"},
    {api::nvrtc, 18, "NVRTC_ERROR_BUSY", false,
     "another process or thread is installing NVRTC's bundled headers",
     "try nvrtcInstallBundledHeaders again later, or drop NVRTC_INSTALL_HEADERS_NO_WAIT so that it waits "
     "for the lock"},
