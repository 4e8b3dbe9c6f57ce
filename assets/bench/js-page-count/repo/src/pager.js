export function pageCount(total, perPage) {
  return Math.floor(total / perPage);
}

/** Pages count from 1. */
export function pageOf(items, page, perPage) {
  return items.slice((page - 1) * perPage, page * perPage);
}
