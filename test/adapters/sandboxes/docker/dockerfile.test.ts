import { describe, expect, it } from '@jest/globals';
import { parseDockerfile, readDockerfile } from '../../../../src/adapters/sandboxes/docker/dockerfile.js';
import { treeOf } from '../../../support/trees.js';

const parse = (...lines: string[]) => parseDockerfile('Dockerfile', lines.join('\n'));

describe('a Dockerfile', () => {
  it.each([
    [['FROM node:22'], ['node:22']],
    [['from --platform=linux/amd64 node:22 as Build', 'FROM build', 'FROM scratch'], ['node:22']],
    [
      ['ARG V=20', 'ARG BASE="node:$V"', `FROM \${BASE}-slim`, 'ARG V=1', 'FROM python:$V'],
      ['node:20-slim', 'python:20'],
    ],
    [['ARG V', 'ARG S=1', `FROM node:\${V:-22}\${S:+-slim}\${V:+-x}`], ['node:22-slim']],
    [
      ['FROM a AS one', 'FROM b', 'COPY --from=one / /', 'COPY --from=0 / /', 'COPY --from="c" / /'],
      ['a', 'b', 'c'],
    ],
    [['FROM a', 'RUN echo \\', 'FROM b', '# FROM c'], ['a']],
  ])('names the images in %j', (lines, images) => {
    expect(parse(...lines).images).toEqual(images);
  });

  it('takes an instruction at the start of each stage', () => {
    const dockerfile = parse('ARG B=a\r', 'FROM \\\r', '  $B AS one', 'RUN x \\ ', '  # why', '', '  && y', 'FROM one');
    expect(dockerfile.textWith('LABEL l=1')).toBe(
      '# escape=\\\nARG B=a\nFROM a AS one\nLABEL l=1\nRUN x   && y\nFROM one\nLABEL l=1\n',
    );
  });

  it('keeps its own escape character', () => {
    const dockerfile = parse('# syntax=docker/dockerfile:1', '# escape=`', 'FROM a', 'RUN x `', 'y \\', 'RUN z');
    expect(dockerfile.textWith('L')).toBe('# escape=`\nFROM a\nL\nRUN x y \\\nRUN z\n');
  });

  it.each([
    'RUN --mount=type=cache,target=/c make',
    'COPY --chown=1 --chmod=755 a b',
    'ADD --link a b',
    'RUN <<EOF',
    'RUN python3 - <<-"END"',
    'FROM --platform=$BUILDPLATFORM golang',
  ])('is refused for needing BuildKit with %s', (line) => {
    expect(() => parse('FROM a', line)).toThrow(`needs BuildKit, which PatchPilot does not use, for: ${line}`);
  });

  it.each(['RUN echo "<<EOF" $((1<<n))', 'RUN bash -c cat<<<word', 'COPY --from=0 --chown=1:1 a b', 'RUN ls --all'])(
    'does not need BuildKit for %s',
    (line) => {
      expect(parse('FROM a', line).textWith('')).toContain(line);
    },
  );

  it.each([
    ['missing', 'The Dockerfile "missing" is not in the working tree.'],
    ['../Dockerfile', 'The Dockerfile "../Dockerfile" is not in the working tree.'],
    ['./link', 'The Dockerfile "./link" is a link.'],
  ])('cannot be read from %s', async (path, message) => {
    const tree = await treeOf({ Dockerfile: 'FROM a', link: { mode: '120000', content: 'Dockerfile' } });
    await expect(readDockerfile(tree, path)).rejects.toMatchObject({ code: 'image_unusable', message });
  });
});
