package mumt;

import java.util.BitSet;

/** What mutated and traced code refers to. */
public final class Probe {
  /** The mutant that is switched on; 0 for none. */
  public static int mutant;

  static final BitSet HITS = new BitSet();

  private Probe() {}

  public static void hit(int site) {
    HITS.set(site);
  }

  /** An instruction holds at most 15 bits of a site's number. */
  public static void reach(int high, int low) {
    Coverage.reach(high << 15 | low);
  }
}
