exports.root = (x) => {
  if (x < 0) throw new RangeError("negative");
  return Math.sqrt(x);
};
exports.ordered = (xs, compare) => [...xs].sort(compare);
exports.adder = (n) => (x) => x + n;
exports.twice = (change, x) => change(change(x));
exports.pull = (xs, i) => xs.splice(i, 1);
exports.count = (...args) => args.length;
exports.kind = (value) => typeof value;
exports.pad = (s, fill = "-", width = 4) => s.padEnd(width, fill);
exports.matches = (pattern, s) => pattern.test(s);

class Model {
  items = [];
  push(item) {
    this.items.push(item);
    return this;
  }
  pop() {
    if (this.items.length === 0) throw new RangeError("empty");
    return this.items.pop();
  }
  get all() {
    return this.items;
  }
}
exports.Model = Model;
exports.Twin = class extends Model {};
exports.Stack = class extends Model {
  pop() {
    return this.items.length === 3 ? this.items.shift() : super.pop();
  }
};

exports.grid = (n) => Array(n).fill(Array(n).fill(0));
exports.mark = (rows) => void (rows[0][0] = 7);
