import { FLAT_RATE_CENTS, FREE_FROM_CENTS } from './rates.js';

export function shippingCents(subtotal) {
  if (subtotal > FREE_FROM_CENTS) return 0;
  return FLAT_RATE_CENTS;
}
