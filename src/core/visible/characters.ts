const INVISIBLE_RUN = /[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]+/gu;

const JOINING_SCRIPTS = [
  ...['Arabic', 'Syriac', 'Nko', 'Mongolian', 'Tibetan', 'Myanmar', 'Khmer', 'Sinhala', 'Devanagari', 'Bengali'],
  ...['Gurmukhi', 'Gujarati', 'Oriya', 'Tamil', 'Telugu', 'Kannada', 'Malayalam'],
].map((script) => `\\p{Script_Extensions=${script}}`);

const asTags = (word: string) =>
  String.fromCodePoint(...[...word].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f);

/** The start of a run that changes how the character before it is drawn. None has room for a message. */
const SHAPING = new RegExp(
  [
    String.raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}])\ufe0f?\u200d(?=\p{Extended_Pictographic})`,
    String.raw`(?<=\p{Extended_Pictographic})[\ufe0e\ufe0f]`,
    String.raw`(?<=[\d#*])\ufe0f(?=\u20e3)`,
    `(?<=\u{1f3f4})(?:${['gbeng', 'gbsct', 'gbwls'].map(asTags).join('|')})`,
    String.raw`(?<=[${JOINING_SCRIPTS.join('')}])[\u200c\u200d]`,
    String.raw`(?<=\p{Script=Mongolian})[\u180b-\u180f]`,
    String.raw`(?<=\p{Script=Han})[\ufe00-\ufe02\u{e0100}-\u{e011f}]`,
  ].join('|'),
  'uy',
);

/** Drops what takes no room on a screen: tag characters, direction controls, zero-width spaces and their like. */
export function visibleCharacters(text: string): string {
  return text.replace(INVISIBLE_RUN, (_, offset: number) => {
    SHAPING.lastIndex = offset;
    return SHAPING.exec(text)?.[0] ?? '';
  });
}
