#define KEY(a, b) a
int f(int x) { return (KEY(x) >> 1) & (x - 1); }
