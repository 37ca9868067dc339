/* A triangle's area, by a formula for each kind of triangle. */
#include <math.h>

double area(double a, double b, double c) {
    int match = 0;
    if (a == b) match += 1;
    if (a == c) match += 2;
    if (b == c) match += 3;

    if (match == 0) {
        double p = (a + b + c) / 2;
        return sqrt(p * (p - a) * (p - b) * (p - c));
    }
    if (match == 1)
        return c * sqrt(a * a - (c / 2) * (c / 2)) / 2;
    if (match == 2)
        return b * sqrt(a * a - (b / 2) * (b / 2)) / 2;
    if (match == 3)
        return a * sqrt(b * b - (a / 2) * (a / 2)) / 2;
    return sqrt(3) * a * a / 4;
}
