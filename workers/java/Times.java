package mumt;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.Date;
import java.util.List;

/** Between mumt's datetimes and durations and those of java.time. */
final class Times {
  /** A datetime as it arrived. It is parsed in the call, so that an unknown zone is that call's error. */
  record Written(String text, String zone) {}

  private Times() {}

  static boolean isTime(Object value) {
    return value instanceof LocalDateTime || value instanceof ZonedDateTime || value instanceof OffsetDateTime || value instanceof Instant || value instanceof Duration;
  }

  static String kind(Object time) {
    if (time instanceof Duration) return "duration";
    return (time instanceof Written written ? parse(written) : time) instanceof LocalDateTime ? "naive" : "zoned";
  }

  static String tag(Object time) {
    return time instanceof Duration ? "$duration" : time instanceof Instant ? "$instant" : time instanceof ZonedDateTime ? "$zoned" : "$datetime";
  }

  /** What follows its tag. */
  static Object parts(Object time) {
    if (time instanceof Instant) return time.toString();
    if (time instanceof Duration it) return List.of(it.getSeconds(), it.getNano() / 1000.0);
    String zone = time instanceof ZonedDateTime it && !(it.getZone() instanceof ZoneOffset) ? it.getZone().getId() : null;
    return Arrays.asList(time.toString(), zone);
  }

  static Duration duration(List<?> parts) {
    return Duration.ofSeconds((Long) parts.get(0), Math.round(1000 * ((Number) parts.get(1)).doubleValue()));
  }

  private static Object parse(Written written) {
    TemporalAccessor parsed = DateTimeFormatter.ISO_DATE_TIME.parse(written.text());
    if (!parsed.isSupported(ChronoField.OFFSET_SECONDS)) return LocalDateTime.from(parsed);
    ZonedDateTime zoned = ZonedDateTime.from(parsed);
    return written.zone() == null ? zoned : zoned.withZoneSameInstant(ZoneId.of(written.zone()));
  }

  static Object convert(Object value, Class<?> type) {
    Object time = value instanceof Written written ? parse(written) : value;
    if (type.isInstance(time)) return time;
    if (time instanceof Duration) throw new ClassCastException("a duration is not a " + type.getSimpleName());
    ZonedDateTime zoned = zoned(time);
    if (type == ZonedDateTime.class) return zoned;
    if (type == LocalDateTime.class) return zoned.toLocalDateTime();
    if (type == OffsetDateTime.class) return zoned.toOffsetDateTime();
    if (type == Instant.class) return zoned.toInstant();
    if (type == Date.class && zoned.getNano() % 1_000_000 != 0) throw new Types.DoesNotFit();
    if (type == Date.class) return Date.from(zoned.toInstant());
    throw new ClassCastException("a datetime is not a " + type.getSimpleName());
  }

  /** A naive one is taken as UTC, so that results do not depend on the machine's zone. */
  private static ZonedDateTime zoned(Object time) {
    if (time instanceof LocalDateTime naive) return naive.atZone(ZoneOffset.UTC);
    return time instanceof Instant instant ? instant.atZone(ZoneOffset.UTC) : ZonedDateTime.from((TemporalAccessor) time);
  }
}
