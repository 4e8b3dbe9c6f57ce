import { describe, expect, it } from '@jest/globals';
import { readJunitXml } from '../../../src/toolchains/runners/junit-xml.js';

const readCase = (xml: string) => readJunitXml(`<testsuite>${xml}</testsuite>`)?.[0];

describe('readJunitXml', () => {
  it('places cases by their own file and class, or by those of their suites', () => {
    const findings = readJunitXml(`\ufeff<?xml version="1.0"?><!-- made today --><testsuites>
      <testsuite name="all" file="a.php"><testsuite name="Sum"><testcase name="007"/></testsuite>
        <testcase classname="B" name="a &lt;&#x20AC;&#33; &amp;lt;" file="b.php"/></testsuite>
      <testsuite><testcase classname="alone" name="alone"/></testsuite></testsuites>`);
    expect(findings).toEqual([
      { file: 'a.php', titles: ['Sum', '007'], status: 'passed' },
      { file: 'b.php', titles: ['B', 'a <€! &lt;'], status: 'passed' },
      { file: '(tests)', titles: ['alone'], status: 'passed' },
    ]);
  });

  it.each([
    ['<testcase><skipped/></testcase>', 'skipped', undefined],
    ['<testcase status="notrun"/>', 'skipped', undefined],
    ['<testcase><system-out><![CDATA[<failure/>]]></system-out></testcase>', 'passed', undefined],
    ['<testcase><skipped/><error message="boom">at a</error></testcase>', 'failed', 'boom\nat a'],
    ['<testcase><failure message="1"><![CDATA[1 &lt; 2]]></failure></testcase>', 'failed', '1 &lt; 2'],
    ['<testcase><failure/><system-out>got 3</system-out></testcase>', 'failed', 'got 3'],
    ['<testcase><flakyFailure message="once"/></testcase>', 'failed', 'once'],
  ])('reads %s as %s', (xml, status, message) => {
    const finding = readCase(xml);
    expect([finding?.status, finding?.failure?.message]).toEqual([status, message]);
  });

  it.each(['', 'ok', '<project/>', '<testsuite><testcase name="a"/>'])('refuses %j', (text) => {
    expect(readJunitXml(text)).toBeNull();
  });

  it('does not expand entities that the report declares', () => {
    const xml = '<!DOCTYPE t [<!ENTITY a "long">]><testsuite><testcase name="&a;&#9999999;"/></testsuite>';
    expect(readJunitXml(xml)?.[0]?.titles).toEqual(['&a;&#9999999;']);
  });
});
