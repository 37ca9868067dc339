import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

class Subject {
  record Point(int x, int y) {}

  enum Level { LOW, HIGH }

  static NavigableSet<Integer> descending(List<Integer> items) {
    NavigableSet<Integer> set = new TreeSet<>(Comparator.reverseOrder());
    set.addAll(items);
    return set;
  }

  static int first(NavigableSet<Integer> set) {
    return set.first();
  }

  static Point moved(Point point, int by) {
    return new Point(point.x() + by, point.y());
  }

  static Level level(int at) {
    return Level.values()[at];
  }

  static BigDecimal cents(int count) {
    return BigDecimal.valueOf(count, 2);
  }
}
