/** An airline's fee for checked baggage, after the μMT paper. A re-creation: the original is unpublished. */
public final class BaggBill {
  private BaggBill() {}

  /** The classes: 0 first, 1 business, 2 economy, 3 infant. The weight is in kilograms, the fare in yuan. */
  public static double fee(int airClass, boolean student, int pieces, double weight, double fare) {
    int freeWeight;
    int freePieces = 1;
    if (airClass == 0) {
      freeWeight = 40;
      freePieces = 2;
    } else if (airClass == 1) {
      freeWeight = 30;
      freePieces = 2;
    } else if (airClass == 2) {
      freeWeight = 20;
    } else {
      freeWeight = 10;
    }
    if (student && airClass == 2) {
      freeWeight += 10;
    }
    double fee = 0;
    if (weight > freeWeight) {
      fee = (weight - freeWeight) * fare * 0.015;
    }
    if (pieces > freePieces) {
      fee += (pieces - freePieces) * 300;
    }
    return fee;
  }
}
