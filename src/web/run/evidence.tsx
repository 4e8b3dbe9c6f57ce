import type { CandidateView, Proof, RunView } from '../../app/contract/run-view.js';
import { inWords } from '../format.js';
import { Badge, Notice, type Tone } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Section } from '../parts/heading.js';
import { Output, OutsideLink, Prose } from '../parts/text.js';
import { AuditTable, ProofTable } from './proof.js';

export function Findings({ findings, tone }: { findings: Proof['reasons']; tone: Tone }) {
  return findings.map(({ code, message }) => (
    <Notice key={code + message} tone={tone} title={inWords(code)}>
      <p>
        <Prose text={message} />
      </p>
    </Notice>
  ));
}

/** What a reviewer must weigh stands above the table; lesser warnings follow it. */
export function Evidence({ proof }: { proof: Proof }) {
  const { reasons, warnings, outputBefore, outputAfter, confidence } = proof;
  const grave = warnings.filter(({ code, isSuspicion }) => isSuspicion || code === 'changed_expectation');
  return (
    <>
      <Findings findings={reasons} tone="bad" />
      <Findings findings={grave} tone="warn" />
      <ProofTable {...proof} />
      <AuditTable cases={proof.cases} />
      <Findings findings={warnings.filter((warning) => !grave.includes(warning))} tone="plain" />
      <div>
        {outputBefore && (
          <Fold summary="The failure before the fix">
            <Output label="The failure before the fix" text={outputBefore} />
          </Fold>
        )}
        {outputAfter && (
          <Fold summary="What still fails after it">
            <Output label="What still fails after the fix" text={outputAfter} />
          </Fold>
        )}
        {confidence && (
          <Fold summary={`Why the confidence is ${confidence.score.toFixed(2)}`}>
            <ul className="bullets reasons">
              {confidence.reasons.map((reason) => (
                <li key={reason}>{reason}</li>
              ))}
            </ul>
            <p className="muted small">
              It is computed from this evidence alone. It ranks fixes, and is no probability.
            </p>
          </Fold>
        )}
      </div>
    </>
  );
}

type Migration = NonNullable<RunView['migration']>;

const BUNDLED = <Badge label="Bundled with the example, not fetched" tone="warn" />;

export function Citations({ citations, migration }: Pick<CandidateView, 'citations'> & Pick<RunView, 'migration'>) {
  return citations.map(({ url, quote }) => {
    const source = migration?.sources.find((each) => each.url === url);
    return (
      <figure key={url + quote} className="citation">
        <blockquote>
          <Prose text={quote} />
        </blockquote>
        <figcaption className="row small">
          <OutsideLink to={url}>{source?.title || url}</OutsideLink>
          {source?.isBundled && BUNDLED}
        </figcaption>
      </figure>
    );
  });
}

export function Sources({ vendor, to, sources }: Migration) {
  return (
    <Section title="Vendor evidence" note={to ? `${vendor}, to ${to}` : vendor}>
      <ul className="card rows">
        {sources.length === 0 && <li className="source muted">No page of the vendor's has been read.</li>}
        {sources.map(({ url, title, isBundled }) => (
          <li key={url} className="source">
            <div>
              <OutsideLink to={url}>{title || url}</OutsideLink>
              <small className="path">{url}</small>
            </div>
            {isBundled && BUNDLED}
          </li>
        ))}
      </ul>
    </Section>
  );
}
