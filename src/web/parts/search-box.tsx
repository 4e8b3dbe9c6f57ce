import { VERBATIM } from './form.js';
import { Icon } from './icon.js';

const MAX_LENGTH = 200;

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  return (
    <span className="search-box">
      <Icon name="search" />
      <input
        {...VERBATIM}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={MAX_LENGTH}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </span>
  );
}
