/** The operators of `mumt expr` in Java. Its functions are those of java.lang.Math. */
final class Ops {
  private Ops() {}

  static double op_add(double x, double y) { return x + y; }
  static double op_sub(double x, double y) { return x - y; }
  static double op_mul(double x, double y) { return x * y; }
  static double op_div(double x, double y) { return x / y; }
  static double op_fmod(double x, double y) { return x % y; }
  static double op_neg(double x) { return -x; }
}
