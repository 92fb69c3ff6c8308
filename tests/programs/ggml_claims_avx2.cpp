// conda-forge builds ggml without AVX2, and it then repacks nothing. With this library preloaded it
// chooses the usual layouts of x86-64, and multiplies them with its portable code.

extern "C" int ggml_cpu_has_avx2() { return 1; }
