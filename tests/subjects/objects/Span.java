import java.util.List;

/** The class of shapes.py. */
public final class Span implements Comparable<Span> {
  public final int lo;
  public final int hi;

  public Span(int lo, int hi) {
    this.lo = lo;
    this.hi = hi;
  }

  public static Span point(int at) { return new Span(at, at); }
  public static int widest(List<Span> spans) { return spans.stream().mapToInt(Span::getWidth).max().orElseThrow(); }
  public int getWidth() { return hi - lo; }
  public Span hull(Span other) { return new Span(Math.min(lo, other.lo), Math.max(hi, other.hi)); }
  public boolean contains(int x) { return lo <= x && x <= hi; }
  public boolean overlaps(Span other) { return contains(other.lo) || contains(other.hi); }
  public List<Span> ends() { return List.of(point(lo), point(hi)); }
  public double scaled(double by) { return getWidth() * by / 10; }
  public Span union(Span other) { throw new IllegalStateException("not written yet"); }

  public int crash() {
    if (lo >= 7) Runtime.getRuntime().halt(3);
    return lo;
  }

  @Override public boolean equals(Object other) {
    return other instanceof Span span && getWidth() == span.getWidth() && (getWidth() == 0 || lo == span.lo);
  }

  @Override public int hashCode() { return getWidth(); }
  @Override public int compareTo(Span other) { return getWidth() == other.getWidth() ? lo - other.lo : getWidth() - other.getWidth(); }
  @Override public String toString() { return "[" + lo + ", " + hi + "]"; }
}
