/* SPDX-License-Identifier: MIT */
/* Serves the PTO devices with ggml's RPC back end, whose protocol has no authentication. */
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>

#include <ggml-rpc.h>

/* Like the back end, this takes whichever ggml the system has when it runs. */
#define GGML(name) ((__typeof__(&(name)))find(#name))

static void *find(const char *name)
{
    void *library = dlopen(GGML_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    void *function = library ? dlsym(library, name) : NULL;

    if (!function)
        errx(1, "%s", dlerror());
    return function;
}

int main(int argc, char **argv)
{
    ggml_backend_dev_t devices[GGML_RPC_MAX_SERVERS];
    size_t count = 0;

    if (argc != 2 || argv[1][0] == '-')
        errx(2, "give one address to listen on, such as 127.0.0.1:50052");
    setlinebuf(stdout);
    GGML(ggml_backend_load_all)();

    ggml_backend_reg_t pto = GGML(ggml_backend_reg_by_name)("PTO");
    ggml_backend_reg_t rpc = GGML(ggml_backend_reg_by_name)("RPC");

    for (; pto && count < GGML(ggml_backend_reg_dev_count)(pto) && count < GGML_RPC_MAX_SERVERS;
         count++)
        devices[count] = GGML(ggml_backend_reg_dev_get)(pto, count);
    if (!count)
        errx(1, "there is no PTO device; GGML_BACKEND_PATH must name libggml-pto.so");
    if (!rpc)
        errx(1, "this ggml has no RPC back end");

    __typeof__(&ggml_backend_rpc_start_server) serve =
        GGML(ggml_backend_reg_get_proc_address)(rpc, "ggml_backend_rpc_start_server");

    serve(argv[1], NULL, 1, count, devices);
    errx(1, "cannot serve on %s", argv[1]);
}
