const FRONT_ENDS = 'app|bench|cli|library|web';
const CAPABILITIES = 'agent|codemap|repair|report|research|setup|syntax|toolchains|verify';

const forbid = (name, from, to) => ({
  name,
  severity: 'error',
  from: { path: `^src/(${from})/` },
  to: { path: `^src/(${to})/` },
});

/** Imports run one way: front ends -> runtime -> engine -> capabilities -> core, and runtime -> adapters -> core. */
module.exports = {
  forbidden: [
    forbid('core-stands-alone', 'core', `${FRONT_ENDS}|runtime|engine|adapters|${CAPABILITIES}`),
    forbid('capabilities-stay-below-the-engine', CAPABILITIES, `${FRONT_ENDS}|runtime|engine|adapters`),
    forbid('the-engine-knows-only-ports', 'engine', `${FRONT_ENDS}|runtime|adapters`),
    forbid('adapters-know-only-core', 'adapters', `${FRONT_ENDS}|runtime|engine|${CAPABILITIES}`),
    forbid('runtime-stays-below-front-ends', 'runtime', FRONT_ENDS),
    forbid('front-ends-go-through-runtime', FRONT_ENDS, 'engine|adapters'),
    {
      name: 'core-does-no-io',
      severity: 'error',
      from: { path: '^src/core/' },
      to: { dependencyTypes: ['core'], pathNot: '^(buffer|crypto|path|util|zlib)$' },
    },
    {
      name: 'the-page-takes-only-types-from-the-server',
      severity: 'error',
      from: { path: '^src/web/' },
      to: { path: '^src/', pathNot: '^src/(web/|core/usage)', dependencyTypesNot: ['type-only'] },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
