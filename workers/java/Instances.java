package mumt;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;

/** Tells objects from the values that mumt has itself, and describes them. */
final class Instances {
  private static final int LONGEST_TEXT = 200;
  /** As a record prints an array that it holds. It would make reports differ from run to run. */
  private static final Pattern ADDRESS = Pattern.compile("[A-Z][\\w$;]*@[0-9a-f]{6,8}\\b");
  private static final Map<Class<?>, Boolean> IS_OBJECT = new HashMap<>();
  private static final Map<Class<?>, Set<String>> OVERRIDDEN = new HashMap<>();
  private static final Map<Class<?>, Map<String, AccessibleObject>> SHOWN = new HashMap<>();

  private Instances() {}

  static boolean isObject(Object value) {
    if (value == null || value instanceof Long || value instanceof Double || value instanceof String) return false;
    Boolean known = IS_OBJECT.get(value.getClass());
    if (known != null) return known;
    IS_OBJECT.put(value.getClass(), !Parts.isContainer(value) && !Parts.isScalar(value) && !(value instanceof BaseStream));
    return isObject(value);
  }

  /** Whether its class has its own `equals`, `hashCode` or `toString`. */
  static boolean overrides(Object value, String name) throws NoSuchMethodException {
    Class<?> type = value.getClass();
    if (!OVERRIDDEN.containsKey(type)) {
      Set<String> names = new HashSet<>();
      for (Method it : List.of(type.getMethod("equals", Object.class), type.getMethod("hashCode"), type.getMethod("toString"))) {
        if (it.getDeclaringClass() != Object.class) names.add(it.getName());
      }
      OVERRIDDEN.put(type, names);
    }
    return OVERRIDDEN.get(type).contains(name);
  }

  static String className(Object value) {
    Class<?> type = value.getClass();
    if (!type.isAnonymousClass() && !type.isHidden()) return type.getSimpleName();
    return (type.getInterfaces().length > 0 ? type.getInterfaces()[0] : type.getSuperclass()).getSimpleName();
  }

  /** All of an `$object` but its view or content. */
  static Map<String, Object> describe(Object value) throws ReflectiveOperationException {
    Map<String, Object> description = new LinkedHashMap<>();
    description.put("class", className(value));
    State.describe(value, description);
    String text = text(value);
    if (text == null || (text.indexOf('@') >= 0 && ADDRESS.matcher(text).find())) return description;
    boolean isLong = text.codePointCount(0, text.length()) > LONGEST_TEXT;
    description.put("text", isLong ? text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) : text);
    return description;
  }

  /** How it prints itself; null if that fails or shows its address. */
  static String text(Object value) throws NoSuchMethodException {
    if (!overrides(value, "toString")) return null;
    try {
      String text = value.toString();
      return text.indexOf('@') >= 0 && text.contains("@" + Integer.toHexString(System.identityHashCode(value))) ? null : text;
    } catch (RuntimeException | StackOverflowError error) {
      return null;
    }
  }

  static boolean isViewedAsFields(Object value) {
    boolean hasOtherView = value instanceof CharSequence || value instanceof Number || value instanceof Iterable || value instanceof Map || value instanceof Map.Entry;
    return !hasOtherView && !shown(value.getClass()).isEmpty();
  }

  static Map<String, Object> shownFields(Object value) throws ReflectiveOperationException {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (Map.Entry<String, AccessibleObject> it : shown(value.getClass()).entrySet()) fields.put(it.getKey(), read(it.getValue(), value));
    return fields;
  }

  static Object read(AccessibleObject member, Object value) throws ReflectiveOperationException {
    return member instanceof Field field ? field.get(value) : ((Method) member).invoke(value);
  }

  /** A record's components; or else the fields that are not private, and those that have a getter. */
  static Map<String, AccessibleObject> shown(Class<?> type) {
    if (SHOWN.containsKey(type)) return SHOWN.get(type);
    Map<String, AccessibleObject> shown = new LinkedHashMap<>();
    if (type.isRecord()) {
      for (RecordComponent part : type.getRecordComponents()) shown.put(part.getName(), Members.opened(part.getAccessor()));
    } else {
      for (Field field : Members.fields(type)) {
        if (!field.isSynthetic() && (!Modifier.isPrivate(field.getModifiers()) || hasGetter(field))) shown.put(field.getName(), field);
      }
    }
    SHOWN.put(type, shown);
    return shown;
  }

  private static boolean hasGetter(Field field) {
    for (Method method : field.getDeclaringClass().getDeclaredMethods()) {
      String name = method.getName();
      if (name.substring(name.startsWith("get") ? 3 : name.startsWith("is") ? 2 : 0).equalsIgnoreCase(field.getName())) return true;
    }
    return false;
  }
}
