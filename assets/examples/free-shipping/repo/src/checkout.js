import { shippingCents } from './shipping.js';

export function totalCents(items) {
  const subtotal = items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
  return subtotal + shippingCents(subtotal);
}
