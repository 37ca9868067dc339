package org.example.prices;

/** Prices in cents, as text. Small negative ones have a fault, for mumt to find. */
public final class Prices {
  private Prices() {}

  /**
   * Writes a price with two places.
   *
   * <pre>
   * Prices.format(1250) = "12.50"
   * Prices.format(-305) = "-3.05"
   * </pre>
   */
  public static String format(long cents) {
    long rest = Math.abs(cents % 100);
    return cents / 100 + (rest < 10 ? ".0" : ".") + rest;
  }

  /**
   * Reads what {@link #format} writes.
   *
   * <pre>
   * Prices.parse("12.50") = 1250
   * Prices.parse("-3.05") = -305
   * </pre>
   *
   * @throws NumberFormatException if the text is no price
   */
  public static long parse(String text) {
    if (!text.matches("-?[0-9]{1,15}[.][0-9]{2}")) {
      throw new NumberFormatException(text);
    }
    return Long.parseLong(text.replace(".", ""));
  }
}
