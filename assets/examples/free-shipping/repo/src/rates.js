export const FREE_FROM_CENTS = 5000;
export const FLAT_RATE_CENTS = 490;
