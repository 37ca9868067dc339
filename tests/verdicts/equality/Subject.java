import java.math.BigDecimal;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

class Subject {
  record Point(int x, int y) {}

  record Price(BigDecimal amount) {}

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

  static Price price(int scale) {
    return new Price(BigDecimal.ONE.setScale(scale));
  }

  static ZonedDateTime autumn(int hours) {
    return ZonedDateTime.parse("2024-10-27T02:30+02:00[Europe/Paris]").plusHours(hours);
  }

  static List<Integer> pair(int first) {
    return List.of(first, 0);
  }

  static BigDecimal cents(int count) {
    return BigDecimal.valueOf(count, 2);
  }
}
