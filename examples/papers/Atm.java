/** A bank transfer, with the fee table of the μMT paper. A re-creation: the original is unpublished. */
public final class Atm {
  /** What a transfer takes from the sender and gives to the receiver, in yuan. */
  public record Changes(double sender, double receiver) {}

  private static final int LIMIT = 50000;

  private Atm() {}

  /** The modes: 0 same bank and city, 1 another bank, 2 another city, 3 another bank and city. */
  public static Changes transfer(int from, int to, int mode, int amount) {
    if (from == to || amount < 0 || amount > LIMIT) {
      throw new IllegalArgumentException("transfer refused");
    }
    boolean sameBank = mode == 0 || mode == 2;
    boolean sameCity = mode == 0 || mode == 1;
    double fee = fee(sameBank, sameCity, amount);
    double debit = amount + fee;
    return new Changes(debit, amount);
  }

  private static double fee(boolean sameBank, boolean sameCity, int amount) {
    if (sameBank && sameCity) {
      return 0;
    }
    double rate = 0.005;
    if (!sameBank && !sameCity) {
      rate = 0.01;
    }
    double fee = amount * rate;
    if (fee < 1) {
      fee = 1;
    } else if (fee > 50) {
      fee = 50;
    }
    return fee;
  }
}
