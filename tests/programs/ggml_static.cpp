// Stands for a program that has ggml linked into it.

extern "C" [[gnu::noinline]] void ggml_graph_plan() { asm volatile(""); }

int main() { ggml_graph_plan(); }
