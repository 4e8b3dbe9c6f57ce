import type { ReactNode } from 'react';
import { Icon, type IconName } from './icon.js';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'merged' | 'plain';

export interface Look {
  label: string;
  tone: Tone;
  icon: IconName;
}

export function Badge({ label, tone = 'plain', icon }: Pick<Look, 'label'> & Partial<Look>) {
  return (
    <span className={`badge ${tone}`}>
      {icon && <Icon name={icon} />}
      {label}
    </span>
  );
}

export function Notice({ tone, title, children }: { tone: Tone; title: string; children?: ReactNode }) {
  return (
    <div className={`notice ${tone}`}>
      <Icon name="alert" />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}
