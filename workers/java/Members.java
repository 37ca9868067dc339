package mumt;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds the constructors, methods and fields of a class that reflection may use. */
final class Members {
  private static final Map<Class<?>, Map<String, List<Method>>> METHODS = new HashMap<>();
  private static final Map<Class<?>, List<Field>> FIELDS = new HashMap<>();

  private Members() {}

  static <T extends AccessibleObject> T opened(T member) {
    member.trySetAccessible();
    return member;
  }

  static boolean isStatic(Member member) {
    return Modifier.isStatic(member.getModifiers());
  }

  /** The class, its superclasses but Object, and then their interfaces. */
  static List<Class<?>> ancestry(Class<?> type) {
    List<Class<?>> all = new ArrayList<>();
    for (Class<?> it = type; it != null && it != Object.class; it = it.getSuperclass()) all.add(it);
    for (int at = 0; at < all.size(); at++) {
      for (Class<?> it : all.get(at).getInterfaces()) if (!all.contains(it)) all.add(it);
    }
    return all;
  }

  static List<Constructor<?>> constructors(Class<?> type) {
    Map<String, Constructor<?>> sorted = new TreeMap<>();
    if (Modifier.isAbstract(type.getModifiers()) || type.isEnum()) return List.of();
    for (Constructor<?> it : type.getDeclaredConstructors()) {
      boolean isUsable = !it.isSynthetic() && !Modifier.isPrivate(it.getModifiers()) && it.trySetAccessible();
      if (isUsable) sorted.put(it.toGenericString(), it);
    }
    return new ArrayList<>(sorted.values());
  }

  /** The public ones that take no argument, and give a result that means something. */
  static List<String> plainMethods(Class<?> type) {
    List<String> names = names(type);
    names.remove("hashCode");
    names.removeIf(name -> named(type, name).stream().noneMatch(
        it -> it.getParameterCount() == 0 && it.getReturnType() != void.class && !isStatic(it) && Modifier.isPublic(it.getModifiers())));
    return names;
  }

  static boolean hasPublicMethods(Class<?> type) {
    for (Method it : type.getDeclaredMethods()) if (Modifier.isPublic(it.getModifiers()) && !it.getName().equals("main")) return true;
    return false;
  }

  /** The classes that it declares, and that need no object of it. */
  static List<Class<?>> nested(Class<?> type) {
    Map<String, Class<?>> sorted = new TreeMap<>();
    for (Class<?> it : type.getDeclaredClasses()) if (Modifier.isStatic(it.getModifiers())) sorted.put(it.getName(), it);
    return new ArrayList<>(sorted.values());
  }

  static List<String> names(Class<?> type) {
    List<String> names = new ArrayList<>();
    for (String name : methods(type).keySet()) if (!named(type, name).isEmpty()) names.add(name);
    return names;
  }

  /** The overloads, in an order that is the same in every run. */
  static List<Method> named(Class<?> type, String name) {
    Set<List<Class<?>>> seen = new HashSet<>();
    Map<String, Method> sorted = new TreeMap<>();
    List<Method> all = methods(type).getOrDefault(name, List.of());
    for (Method method : all) {
      if ((method.isSynthetic() && !isOnlyWayIn(method, all)) || !method.trySetAccessible()) continue;
      List<Class<?>> parameters = new ArrayList<>();
      for (Type it : method.getGenericParameterTypes()) parameters.add(it instanceof Class<?> plain ? plain : erased(Types.resolve(it, type)));
      if (seen.add(parameters)) sorted.put(method.toGenericString(), method);
    }
    return new ArrayList<>(sorted.values());
  }

  private static Class<?> erased(Type type) {
    return type instanceof Class<?> plain ? plain : Types.raw(type);
  }

  /** A public class of the JDK offers the methods of a hidden superclass only through bridges. */
  private static boolean isOnlyWayIn(Method bridge, List<Method> namesakes) {
    if (!bridge.isBridge() || !Types.isJdk(bridge.getDeclaringClass())) return false;
    for (Method it : namesakes) {
      boolean isSibling = it.getDeclaringClass() == bridge.getDeclaringClass() && it.getParameterCount() == bridge.getParameterCount();
      if (isSibling && !it.isSynthetic()) return false;
    }
    return true;
  }

  private static Map<String, List<Method>> methods(Class<?> type) {
    Map<String, List<Method>> byName = METHODS.get(type);
    if (byName != null) return byName;
    byName = new TreeMap<>();
    for (Class<?> ancestor : ancestry(type)) {
      for (Method it : ancestor.getDeclaredMethods()) {
        boolean isInherited = !Modifier.isPrivate(it.getModifiers()) && !(ancestor.isInterface() && isStatic(it));
        if (ancestor != type && !isInherited) continue;
        byName.putIfAbsent(it.getName(), new ArrayList<>());
        byName.get(it.getName()).add(it);
      }
    }
    METHODS.put(type, byName);
    return byName;
  }

  /** The instance fields, the class's own first, except those that the JDK declares. */
  static List<Field> fields(Class<?> type) {
    List<Field> fields = FIELDS.get(type);
    if (fields != null) return fields;
    fields = new ArrayList<>();
    for (Class<?> owner = type; owner != null && !Types.isJdk(owner); owner = owner.getSuperclass()) {
      Map<String, Field> sorted = new TreeMap<>();
      for (Field it : owner.getDeclaredFields()) if (!isStatic(it)) sorted.put(it.getName(), opened(it));
      fields.addAll(sorted.values());
    }
    FIELDS.put(type, fields);
    return fields;
  }
}
