package mumt;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** A function that a relation writes, as the names of its parameters and the tree of its body. */
record Lambda(List<?> params, List<?> body) {
  Object apply(List<Object> args) throws ReflectiveOperationException {
    if (args.size() < params.size()) throw new ClassCastException("the lambda takes " + params.size() + " arguments, and was given " + args.size());
    return value(body, args);
  }

  private Object value(Object tree, List<Object> args) throws ReflectiveOperationException {
    List<?> node = (List<?>) tree;
    String kind = (String) node.get(0);
    String name = (String) node.get(1);
    List<?> operands = (List<?>) node.get(2);
    if (kind.equals("constant")) return operands.get(0);
    if (kind.equals("parameter")) return args.get(params.indexOf(name));
    if (kind.equals("if")) return value(operands.get(truth(value(operands.get(1), args)) ? 0 : 2), args);
    if (kind.equals("and") || kind.equals("or")) {
      Object first = value(operands.get(0), args);
      return truth(first) == kind.equals("or") ? first : value(operands.get(1), args);
    }
    List<Object> values = new ArrayList<>();
    for (Object operand : operands) values.add(value(operand, args));
    Object first = values.isEmpty() ? null : values.get(0);
    return switch (kind) {
      case "not" -> !truth(first);
      case "list" -> values;
      case "operator" -> operator(name, first, values.get(1));
      case "compare" -> chain((List<?>) node.get(3), values);
      case "builtin" -> builtin(name, values);
      case "field" -> first instanceof Map<?, ?> fields ? fields.get(name) : Recipes.plain(Operations.attribute(name, first));
      case "method" -> Operations.lacksMethod(kind, values, name) ? builtin(name, values) : Recipes.plain(Operations.method(name, values));
      case "call" -> Recipes.plain(((Callback) first).function().call(values.subList(1, values.size())));
      default -> throw new Operations.Lacking(first, kind);
    };
  }

  private static boolean truth(Object value) {
    if (value instanceof Boolean flag) return flag;
    if (value instanceof Number number) return number.doubleValue() != 0;
    return value != null && !value.equals("") && !(value instanceof List<?> items && items.isEmpty());
  }

  private static boolean chain(List<?> symbols, List<Object> sides) throws ReflectiveOperationException {
    for (int at = 0; at < symbols.size(); at++) {
      Object left = sides.get(at);
      Object right = sides.get(at + 1);
      String symbol = (String) symbols.get(at);
      boolean holds = switch (symbol) {
        case "==", "is" -> areEqual(left, right);
        case "!=", "is not" -> !areEqual(left, right);
        case "in", "not in" -> symbol.equals("in") == (right instanceof String text ? text.contains((String) left) : Containers.items(right).contains(left));
        case "<" -> Callback.compare(left, right) < 0;
        case "<=" -> Callback.compare(left, right) <= 0;
        case ">" -> Callback.compare(left, right) > 0;
        default -> Callback.compare(left, right) >= 0;
      };
      if (!holds) return false;
    }
    return true;
  }

  private static boolean areEqual(Object left, Object right) {
    return left instanceof Number && right instanceof Number ? Callback.compare(left, right) == 0 : Objects.equals(left, right);
  }

  private static Object number(Object value) {
    return value instanceof Boolean flag ? (Object) (flag ? 1L : 0L) : value;
  }

  private static Object operator(String name, Object left, Object right) throws ReflectiveOperationException {
    if (number(left) instanceof Long a && number(right) instanceof Long b && !name.equals("/") && !name.equals("**")) {
      return switch (name) {
        case "+" -> Math.addExact(a, b);
        case "-" -> Math.subtractExact(a, b);
        case "*" -> Math.multiplyExact(a, b);
        case "//" -> Math.floorDiv(a, b);
        case "%" -> Math.floorMod(a, b);
        case "&" -> a & b;
        case "|" -> a | b;
        case "^" -> a ^ b;
        default -> throw new Operations.Lacking(left, name);
      };
    }
    if (number(left) instanceof Number x && number(right) instanceof Number y) {
      double a = x.doubleValue();
      double b = y.doubleValue();
      return switch (name) {
        case "+" -> a + b;
        case "-" -> a - b;
        case "*" -> a * b;
        case "/" -> a / b;
        case "//" -> Math.floor(a / b);
        case "%" -> a - b * Math.floor(a / b);
        case "**" -> Math.pow(a, b);
        default -> throw new Operations.Lacking(left, name);
      };
    }
    if (name.equals("+") && left instanceof String a && right instanceof String b) return a + b;
    if (name.equals("[]") && left instanceof Map<?, ?> fields) return fields.get(right);
    if (name.equals("[]") && left instanceof List<?> items && right instanceof Long at) return items.get((int) (at < 0 ? at + items.size() : at));
    return Recipes.plain(Operations.operator(name, left, right));
  }

  private static Object builtin(String name, List<Object> args) throws ReflectiveOperationException {
    Object first = args.get(0);
    if (name.equals("min") || name.equals("max")) {
      List<Object> items = args.size() == 1 ? Containers.items(first) : args;
      return name.equals("min") ? java.util.Collections.min(items, Callback::compare) : java.util.Collections.max(items, Callback::compare);
    }
    if (first instanceof Number number) {
      return switch (name) {
        case "neg" -> operator("-", 0L, first);
        case "abs" -> number.doubleValue() < 0 ? operator("-", 0L, first) : first;
        case "sign" -> (Object) (long) Math.signum(number.doubleValue());
        case "int" -> (Object) number.longValue();
        case "floor" -> (Object) (long) Math.floor(number.doubleValue());
        case "ceil" -> (Object) (long) Math.ceil(number.doubleValue());
        case "float" -> (Object) number.doubleValue();
        case "sqrt" -> (Object) Math.sqrt(number.doubleValue());
        case "str" -> first.toString();
        default -> throw new Operations.Lacking(first, name);
      };
    }
    if (first instanceof String text) {
      return switch (name) {
        case "len" -> (Object) (long) text.codePointCount(0, text.length());
        case "lower" -> text.toLowerCase(Locale.ROOT);
        case "upper" -> text.toUpperCase(Locale.ROOT);
        case "strip" -> text.strip();
        case "startswith" -> (Object) text.startsWith((String) args.get(1));
        case "endswith" -> (Object) text.endsWith((String) args.get(1));
        default -> throw new Operations.Lacking(first, name);
      };
    }
    return name.equals("len") && first instanceof List<?> items ? (Object) (long) items.size() : Recipes.plain(Operations.builtin(name, first));
  }
}
