import { useState, useSyncExternalStore } from 'react';
import { Icon } from './icon.js';

const KEY = 'patchpilot-theme';
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** A browser that blocks storage throws at the first touch. The choice then lasts as long as the page. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function restoreTheme(): void {
  document.documentElement.dataset.theme = withStorage((storage) => storage.getItem(KEY)) ?? '';
}

function onSystemChange(notify: () => void): () => void {
  systemIsDark.addEventListener('change', notify);
  return () => systemIsDark.removeEventListener('change', notify);
}

/** Switching back to the system's theme forgets the choice, so that the page follows the system again. */
export function ThemeSwitch() {
  const system = useSyncExternalStore(onSystemChange, () => (systemIsDark.matches ? 'dark' : 'light'));
  const [chosen, setChosen] = useState(document.documentElement.dataset.theme);
  const other = (chosen || system) === 'dark' ? 'light' : 'dark';

  function change() {
    const choice = other === system ? '' : other;
    withStorage((storage) => (choice ? storage.setItem(KEY, choice) : storage.removeItem(KEY)));
    document.documentElement.dataset.theme = choice;
    setChosen(choice);
  }

  const label = `Switch to the ${other} theme`;
  return (
    <button type="button" className="button quiet square" onClick={change} aria-label={label} title={label}>
      <Icon name={other === 'dark' ? 'moon' : 'sun'} />
    </button>
  );
}
