import type { Docs, Lead, SearchResult } from '../core/ports/docs.js';
import { redactLookalikes } from '../core/redact.js';
import {
  type PassedOver,
  type Research,
  type Source,
  type Subject,
  subjectSchema,
  toSource,
} from '../core/research.js';
import { cutMiddle, oneLine, printable } from '../core/text.js';
import { visibleCharacters } from '../core/visible/characters.js';
import { applicablePart } from './applicable.js';
import { withoutEchoes } from './echoes.js';
import type { PackageDocument } from './installed.js';
import { packageNotes } from './package-notes.js';
import { byRelevance } from './relevance.js';
import { isOfficial, officialAddress, officialSites, siteFilter } from './sites.js';

/** Each from the user's links, and from the search. */
const MAX_FETCHES = 6;
const MAX_LEADS = 40;
const MAX_SOURCES = 8;
/** Sources are stored in the run's log. */
const MAX_TEXT_LENGTH = 300_000;

interface Question {
  subject: Subject;
  /** From the user or the issue. */
  urls: readonly string[];
  documents: readonly PackageDocument[];
  /** What is known of the breakage. It ranks the leads, and is sent nowhere. */
  focus: string;
}

type Finding = Source | PassedOver;
const isSource = (finding: Finding): finding is Source => 'text' in finding;
const plain = (text: string) => visibleCharacters(printable(text));

function sourceOf({ address, title, text, origin }: Omit<Source, 'sha256'>): Source {
  return toSource({ address, title: oneLine(plain(title), 200), text: cutMiddle(text, MAX_TEXT_LENGTH), origin });
}

/** Without a user name, password or query, which may be somebody's secret. */
function passOver(lead: string, code: PassedOver['code'], reason: string): PassedOver {
  const address = oneLine(plain(lead.replace(/[?#].*/s, '').replace(/\/\/[^/\\]*@/, '//…@')), 300);
  return { address, code, reason };
}

function readDocument(
  { path, text: raw, isVendored }: PackageDocument,
  subject: Subject,
  sites: readonly URL[],
): Finding[] {
  const text = plain(raw).replace(/<!--[\s\S]*?(-->|$)/g, '');
  const notes = packageNotes({ path, text }, subject);
  if (notes && isVendored && sites.length > 0)
    return [
      passOver(path, 'unofficial', `it is a file of this repository, and ${subject.vendor} has an official site`),
    ];
  const origin = isVendored ? 'vendored' : 'changelog';
  if (notes) return [sourceOf({ address: path, title: `${subject.vendor}: ${path}`, text: notes, origin })];
  const isChangelog = !/\/(readme[^/]*|metadata)$/i.test(path);
  return isChangelog ? [passOver(path, 'wrong_version', `it has no section on version ${subject.version}`)] : [];
}

/** Reads leads for one subject, and asks for no address twice. */
function leadReader(subject: Subject, sites: readonly URL[], docs: Docs, signal: AbortSignal) {
  const asked = new Set<string>();

  async function read(url: URL): Promise<Finding> {
    const page = await docs.fetch(url, (next) => isOfficial(next, sites), signal);
    if (page.kind === 'refused') return passOver(url.href, page.code, page.reason);
    const [title = '', text = ''] = [page.title, page.text].map((words) => withoutEchoes(plain(words), url));
    const part = applicablePart({ url: page.url, title, text }, subject);
    if ('reason' in part) return passOver(page.url, 'wrong_version', part.reason);
    return sourceOf({ address: page.url, title: title || page.url, text: part.text, origin: 'fetched' });
  }

  return (leads: readonly string[]): Promise<Finding[]> => {
    const most = asked.size + MAX_FETCHES;
    const findings = leads.slice(0, MAX_LEADS).flatMap((lead): (Finding | Promise<Finding>)[] => {
      const url = officialAddress(lead.trim(), sites);
      if (!url) return [passOver(lead, 'unofficial', `it is not on an official site of ${subject.vendor}`)];
      if (asked.has(url.href) || asked.size === most) return [];
      asked.add(url.href);
      return [read(url)];
    });
    return Promise.all(findings);
  };
}

/** Only a vendor that has official sites is searched for, so its name is ours or the operator's. */
function queryFor(subject: Subject, sites: readonly URL[]): string | null {
  const { vendor, version } = subject;
  const isPlain = subjectSchema.safeParse(subject).success && redactLookalikes(version) === version;
  return isPlain && sites.length > 0 ? `${vendor} ${version} breaking changes ${siteFilter(sites)}` : null;
}

function remedyFor({ vendor }: Subject, sites: readonly URL[], docs: Docs): string {
  if (sites.length === 0)
    return `Install that version, if it ships a changelog. Or name the official site, as in PATCHPILOT_VENDOR_DOMAINS=${vendor}=docs.example.com, and link to the page about the change.`;
  const hosts = [...new Set(sites.map(({ host }) => host))].join(' or ');
  return `Check the version, and link to the page about the change on ${hosts}${docs.search ? '' : ', or set SERPAPI_API_KEY to search for it'}.`;
}

/** Gathers what the vendor itself says about a version. Throws only as `Docs` does. */
export async function research(question: Question, docs: Docs, signal: AbortSignal): Promise<Research> {
  const { subject, urls, documents, focus } = question;
  const sites = officialSites(subject.vendor, docs.sites);
  const readLeads = leadReader(subject, sites, docs, signal);
  const query = docs.search && queryFor(subject, sites);
  const noSearch: SearchResult = { kind: 'leads', leads: [] };
  const [linked, search] = await Promise.all([readLeads(urls), (query && docs.search?.(query, signal)) || noSearch]);
  const leads: Lead[] = search.kind === 'leads' ? byRelevance(search.leads, ({ summary }) => summary, focus) : [];
  const findings = [
    ...documents.flatMap((document) => readDocument(document, subject, sites)),
    ...linked,
    ...(await readLeads(leads.map(({ url }) => url))),
  ];

  const effort = { queries: query ? [query] : [], passedOver: findings.flatMap((one) => (isSource(one) ? [] : [one])) };
  const sources = findings
    .filter(isSource)
    .filter((one, index, all) => all.findIndex((s) => s.sha256 === one.sha256 || s.address === one.address) === index)
    .slice(0, MAX_SOURCES);
  if (sources.length > 0)
    return { kind: 'evidence', sources, ...effort, ...(search.kind !== 'leads' && { searchProblem: search.message }) };
  if (search.kind !== 'leads') return { ...search, ...effort };
  const message = `No official documentation of ${subject.vendor} ${subject.version} was found.`;
  return { kind: 'no_evidence', message, remedy: remedyFor(subject, sites, docs), ...effort };
}
