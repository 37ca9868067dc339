/* The middle one of three numbers. */
int median(int u, int v, int w) {
    int middle = w;
    if (v < w) {
        if (u < v)
            middle = v;
        else if (u < w)
            middle = u;
    } else {
        if (u > v)
            middle = v;
        else if (u > w)
            middle = u;
    }
    return middle;
}
