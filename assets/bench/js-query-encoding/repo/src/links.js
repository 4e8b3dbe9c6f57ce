function pairOf([name, value]) {
  return encodeURIComponent(name) + '=' + value;
}

function linkTo(path, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return given.length === 0 ? path : path + '?' + given.map(pairOf).join('&');
}

module.exports = { linkTo };
