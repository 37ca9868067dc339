class Bag {
  constructor(size) {
    this.size = size;
  }
}

module.exports = { Bag, later: (t, d) => new Date(t.getTime() + d) };
