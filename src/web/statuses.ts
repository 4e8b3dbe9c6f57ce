import type { Status } from '../app/contract/runs.js';
import type { Look } from './parts/badge.js';

export const STATUSES: Record<Status, Look> = {
  running: { label: 'Running', tone: 'info', icon: 'spinner' },
  queued: { label: 'Queued', tone: 'plain', icon: 'clock' },
  verified: { label: 'Verified', tone: 'good', icon: 'check' },
  reproduced: { label: 'Reproduced', tone: 'info', icon: 'target' },
  no_change: { label: 'Nothing to fix', tone: 'plain', icon: 'dash' },
  not_reproduced: { label: 'Not reproduced', tone: 'warn', icon: 'question' },
  unverified: { label: 'Unverified', tone: 'warn', icon: 'alert' },
  unresolved: { label: 'Unresolved', tone: 'warn', icon: 'cross' },
  setup_failed: { label: 'Set-up failed', tone: 'bad', icon: 'cross' },
  error: { label: 'Error', tone: 'bad', icon: 'alert' },
  cancelled: { label: 'Cancelled', tone: 'plain', icon: 'stop' },
  interrupted: { label: 'Interrupted', tone: 'warn', icon: 'stop' },
};

export const isUnderWay = (status: Status) => status === 'running' || status === 'queued';
