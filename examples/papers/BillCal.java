/** A month's phone bill, after the μMT paper. A re-creation: the original is unpublished. */
public final class BillCal {
  private BillCal() {}

  /** Plan A is for data and plan B for calls. Each has three monthly fees, which set its allowances. */
  public static double bill(String plan, int monthlyFee, int minutes, int megabytes) {
    int freeMinutes;
    int freeMegabytes;
    double minuteRate = 0.15;
    if (plan.equals("A")) {
      if (monthlyFee <= 46) {
        freeMinutes = 50;
        freeMegabytes = 150;
        minuteRate = 0.25;
      } else if (monthlyFee <= 96) {
        freeMinutes = 240;
        freeMegabytes = 300;
      } else {
        freeMinutes = 900;
        freeMegabytes = 950;
      }
    } else {
      if (monthlyFee <= 46) {
        freeMinutes = 120;
        freeMegabytes = 40;
        minuteRate = 0.25;
      } else if (monthlyFee <= 96) {
        freeMinutes = 450;
        freeMegabytes = 80;
      } else {
        freeMinutes = 1180;
        freeMegabytes = 150;
      }
    }
    double total = monthlyFee;
    total += excess(minutes, freeMinutes, minuteRate);
    total += excess(megabytes, freeMegabytes, 0.3);
    return total;
  }

  private static double excess(int used, int free, double rate) {
    if (used <= free) {
      return 0;
    }
    return (used - free) * rate;
  }
}
