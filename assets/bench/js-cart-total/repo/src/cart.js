export class Cart {
  #lines = new Map();

  add(name, cents, quantity = 1) {
    const earlier = this.#lines.get(name)?.quantity ?? 0;
    this.#lines.set(name, { cents, quantity: earlier + quantity });
  }

  get itemCount() {
    return [...this.#lines.values()].reduce((sum, line) => sum + line.quantity, 0);
  }

  get totalCents() {
    return [...this.#lines.values()].reduce((sum, line) => sum + line.cents, 0);
  }
}
