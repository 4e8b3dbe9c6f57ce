import { describe, expect, it } from '@jest/globals';
import { fullName } from '../../src/core/code-map.js';
import { mapOf } from './views.js';

describe('symbols', () => {
  it.each([
    [
      'a.py',
      'RATE = 2\nclass Cart:\n    @property\n    def total(self):\n        local = 1\n        def add(): pass\n',
      'variable RATE 1-1, class Cart 2-6, method Cart.total 4-6, function total.add 6-6',
    ],
    ['windows.py', '\ufeff# é😀\r\ndef größe():\r\n    pass\r\nX = 1\r\n', 'function größe 2-3, variable X 4-4'],
    ['broken.py', 'def good():\n    pass\n\n)(]\n', 'function good 1-2'],
    [
      'a.js',
      "const fs = require('fs');\nconst sum = (a) => {\n  const local = 1;\n};\nCart.prototype.total = function () {};\nexports.tax = () => 1;\nexport default () => {};",
      'function sum 2-4, method Cart.total 5-5, function tax 6-6, function default 7-7',
    ],
    [
      'a.ts',
      'export interface Item {}\nexport const RATE = 2;\nabstract class Cart {\n  add = () => {};\n  total(): number {}\n}',
      'type Item 1-1, variable RATE 2-2, class Cart 3-6, method Cart.add 4-4, method Cart.total 5-5',
    ],
    ['a.tsx', 'export function Row() {\n  return <b />;\n}', 'function Row 1-3'],
    [
      'a.go',
      'package a\ntype Cart struct{}\nfunc (c *Cart) Total() int {\n\tvar local int\n}\nconst Rate = 2\n',
      'type Cart 2-2, method Cart.Total 3-5, variable Rate 6-6',
    ],
    [
      'a.rs',
      'struct Cart<T>(T);\nimpl<T> Sum for Cart<T> {\n    fn total() {}\n}\ncfg_tax! {\n    pub fn tax() {}\n}\nmacro_rules! cart { () => {} }',
      'type Cart 1-1, method Cart.total 3-3, function tax 6-6, macro cart 8-8',
    ],
    [
      'A.java',
      'class Cart {\n  Cart() {}\n  interface Item { int price(); }\n}',
      'class Cart 1-4, method Cart.Cart 2-2, type Cart.Item 3-3, method Item.price 3-3',
    ],
    [
      'a.c',
      '#define RATE 2\nstruct cart { int n; };\nint tax(int);\nstatic char *name(struct cart *c) {\n  int local;\n}',
      'macro RATE 1-1, class cart 2-2, function tax 3-3, function name 4-6',
    ],
    [
      'a.hpp',
      'namespace shop {\nclass Cart {\n  int size() const;\n  int n;\n};\ntemplate <class T> T &Stack<T>::top() {}\n}',
      'module shop 1-7, class shop.Cart 2-5, method Cart.size 3-3, method Stack.top 6-6',
    ],
    [
      'a.rb',
      'class Shop::Cart\n  RATE = 2\n  def total\n  end\n  def self.make; end\nend',
      'class Shop.Cart 1-6, variable Cart.RATE 2-2, method Cart.total 3-4, method Cart.make 5-5',
    ],
    [
      'a.php',
      '<?php\nclass Cart {\n  const RATE = 2;\n  function total() {}\n}\nfunction tax() {}',
      'class Cart 2-5, variable Cart.RATE 3-3, method Cart.total 4-4, function tax 6-6',
    ],
    ['a.kt', 'fun total() = 1', ''],
  ])('are found in %s', async (path, text, expected) => {
    const { symbols } = (await mapOf({ [path]: text })).files.get(path) ?? {};
    expect(symbols?.map((each) => `${each.kind} ${fullName(each)} ${each.line}-${each.endLine}`).join(', ')).toBe(
      expected,
    );
  });
});

const empty = (paths: string) => Object.fromEntries(paths.split(' ').map((path) => [path, '']));

describe('imports', () => {
  it.each<[string, string, Record<string, string>, string]>([
    [
      'src/shop/sub/a.py',
      'import json, shop.tax as t\nfrom .. import cart\nfrom . import helper\ndef f():\n    from .b import x',
      empty(
        'src/shop/__init__.py src/shop/cart.py src/shop/json.py src/shop/tax.py src/shop/sub/__init__.py src/shop/sub/b.py',
      ),
      'src/shop/cart.py src/shop/sub/__init__.py src/shop/sub/b.py src/shop/tax.py',
    ],
    [
      'app/src/a.ts',
      "import './b.js';\nexport * from './c';\nconst d = require('../d');\nimport('@/e');\nimport '@shop/tax';\nimport 'react';",
      {
        ...empty(
          'app/src/b.ts app/src/c/index.tsx app/d.cjs app/src/e.ts other/e.ts tax/src/index.ts app/src/react.ts',
        ),
        'tax/package.json': '\ufeff{"name": "@shop/tax"}',
        'app/package.json': '{ broken',
      },
      'app/d.cjs app/src/b.ts app/src/c/index.tsx app/src/e.ts tax/src/index.ts',
    ],
    [
      'cmd/main.go',
      'package main\nimport (\n"fmt"\n"example.com/shop/cart"\n)\nvar x = cart.Total(Flags)',
      {
        'go.mod': 'module example.com/shop\r\n',
        'cmd/flags.go': 'package main\nvar Flags int',
        'cart/total.go': 'package cart\nfunc Total() {}',
        'cart/other.go': 'package cart\nfunc Other() {}',
        'fmt/fmt.go': 'package fmt',
      },
      'cart/total.go cmd/flags.go',
    ],
    [
      'shop/src/cart/mod.rs',
      'mod item;\nuse crate::{price::{Price as P}, util};\nuse super::rate::*;\nuse sales_tax::Tax;\nuse std::fmt;',
      {
        ...empty(
          'shop/src/lib.rs shop/src/cart/item.rs shop/src/price.rs shop/src/util/mod.rs shop/src/rate.rs shop/src/fmt.rs tax/src/lib.rs',
        ),
        'tax/Cargo.toml': '[package]\nname = "sales-tax"',
      },
      'shop/src/cart/item.rs shop/src/price.rs shop/src/rate.rs shop/src/util/mod.rs tax/src/lib.rs',
    ],
    [
      'main/shop/Cart.java',
      'package shop;\nimport static tax.Rates.VAT;\nimport util.*;\nclass Cart { Item i; Money m; }',
      empty('main/shop/Item.java main/shop/Unused.java main/tax/Rates.java main/util/Money.java main/util/Other.java'),
      'main/shop/Item.java main/tax/Rates.java main/util/Money.java',
    ],
    [
      'src/a.cpp',
      '#include "../a.h"\n#include <shop/b.hpp>\n#include <vector>\n',
      empty('a.h include/shop/b.hpp other/b.hpp'),
      'a.h include/shop/b.hpp',
    ],
    [
      'lib/shop.rb',
      "require 'json'\nrequire 'shop/cart'\nrequire_relative 'shop/tax'",
      empty('lib/shop/cart.rb lib/shop/tax.rb lib/shop/json.rb'),
      'lib/shop/cart.rb lib/shop/tax.rb',
    ],
    [
      'src/Cart.php',
      "<?php\nnamespace Shop;\nuse Shop\\Tax\\{Rate, Zone as Z};\nrequire __DIR__ . '/../boot.php';\nnew Item();",
      empty('boot.php src/Item.php src/Unused.php src/Tax/Rate.php src/Tax/Zone.php'),
      'boot.php src/Item.php src/Tax/Rate.php src/Tax/Zone.php',
    ],
  ])('of %s lead to files of the repository, and back', async (path, text, others, expected) => {
    const { files } = await mapOf({ ...others, [path]: text });
    expect(files.get(path)?.imports.join(' ')).toBe(expected);
    const imported = [...files.values()].filter(({ importedBy }) => importedBy.includes(path));
    expect(imported.map((file) => file.path).sort()).toEqual(expected.split(' '));
  });
});
