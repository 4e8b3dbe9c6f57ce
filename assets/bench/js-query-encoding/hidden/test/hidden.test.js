const assert = require('node:assert/strict');
const { test } = require('node:test');
const { linkTo } = require('../src/links.js');

test('joins the parameters', () => {
  assert.equal(linkTo('/a', { b: 1, c: 'd', e: undefined }), '/a?b=1&c=d');
});

test('needs no parameters', () => {
  assert.equal(linkTo('/a'), '/a');
});

test('keeps any value whole', () => {
  for (const q of ['R&D', 'c++ = 100%', '#é']) {
    assert.equal(new URLSearchParams(linkTo('', { q }).split('#')[0]).get('q'), q);
  }
});
