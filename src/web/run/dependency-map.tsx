import { useState } from 'react';
import type { RunView } from '../../app/contract/run-view.js';
import { Section } from '../parts/heading.js';
import { Prose } from '../parts/text.js';

interface Neighbour {
  kind: 'source' | 'test';
  path: string;
}

type Graph = RunView['map'];

/** The boxes are lists, so that the picture can be read aloud; only the lines between them are drawn. */
export function DependencyMap({ files: all, edges }: Graph) {
  const [picked, setPicked] = useState<string>();
  const isImported = (path: string) => edges.some(({ to }) => to === path);
  const changed = all.filter(({ role }) => role === 'changed');
  const files =
    changed.length > 0
      ? changed.toSorted((a, b) => Number(isImported(b.path)) - Number(isImported(a.path)))
      : all.filter(({ role }) => role === 'suspected');
  const file = files.find(({ path }) => path === picked) ?? files[0];
  if (!file) return null;

  const picker = files.length > 1 && (
    <select aria-label="File in the middle of the map" value={file.path} onChange={(e) => setPicked(e.target.value)}>
      {files.map(({ path }) => (
        <option key={path}>{path}</option>
      ))}
    </select>
  );
  const isChanged = file.role === 'changed';
  const users = neighboursBy(
    edges.filter(({ to }) => to === file.path),
    'from',
  );
  const imports = neighboursBy(
    edges.filter(({ from }) => from === file.path),
    'to',
  );
  return (
    <Section title="Dependency map" note={picker}>
      <figure className="card map" aria-label={`What surrounds ${file.path}`}>
        <Column title="Used or tested by" neighbours={users} />
        <Edges neighbours={users} direction="in" />
        <div className="map-column">
          <h3>{isChanged ? 'Changed' : 'Suspected'}</h3>
          <ul>
            <Box className={isChanged ? 'centre changed' : 'centre'} path={file.path} />
          </ul>
        </div>
        <Edges neighbours={imports} direction="out" />
        <Column title="Imports" neighbours={imports} />
        {file.why && (
          <figcaption>
            Why this file: <Prose text={file.why} />
          </figcaption>
        )}
      </figure>
    </Section>
  );
}

function neighboursBy(edges: Graph['edges'], end: 'from' | 'to'): Neighbour[] {
  const tests = new Set(edges.filter(({ kind }) => kind === 'tests').map((edge) => edge[end]));
  const paths = [...new Set([...tests, ...edges.map((edge) => edge[end])])];
  return paths.map((path) => ({ kind: tests.has(path) ? 'test' : 'source', path }));
}

function Column({ title, neighbours }: { title: string; neighbours: readonly Neighbour[] }) {
  return (
    <div className="map-column">
      <h3>{title}</h3>
      <ul>
        {neighbours.length === 0 && <Box className="none" path="No file" />}
        {neighbours.map(({ kind, path }) => (
          <Box key={path} className={kind} path={path} />
        ))}
      </ul>
    </div>
  );
}

function Box({ className, path }: { className: string; path: string }) {
  const cut = path.lastIndexOf('/') + 1;
  return (
    <li className={`map-box ${className}`} title={path}>
      {cut > 0 && <small>{path.slice(0, cut)}</small>}
      <span>{path.slice(cut)}</span>
    </li>
  );
}

/** The height of a box and the gap after it, as in `map.css`. */
const ROW = 56;
const WIDTH = 56;

function Edges({ neighbours, direction }: { neighbours: readonly Neighbour[]; direction: 'in' | 'out' }) {
  const height = Math.max(neighbours.length, 1) * ROW;
  return (
    <svg className="map-edges" width={WIDTH} height={height} aria-hidden="true">
      {neighbours.map(({ kind, path }, index) => {
        const ends = [(index + 0.5) * ROW, height / 2];
        const [from, to] = direction === 'in' ? ends : ends.reverse();
        return (
          <g key={path}>
            <path className={kind} d={`M0 ${from}C26 ${from} 22 ${to} 48 ${to}H${WIDTH - 2}`} />
            <path d={`M${WIDTH - 2} ${to}m-4 -4l4 4l-4 4`} />
          </g>
        );
      })}
    </svg>
  );
}
