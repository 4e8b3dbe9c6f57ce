const DEFAULTS = { retries: 3, timeoutMs: 5000 };

function withDefaults(options = {}) {
  return {
    retries: options.retries || DEFAULTS.retries,
    timeoutMs: options.timeoutMs ?? DEFAULTS.timeoutMs,
  };
}

module.exports = { withDefaults };
