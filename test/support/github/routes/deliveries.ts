import { requireAppJwt } from '../auth.js';
import { announce } from '../changes.js';
import { notFound, type Reply } from '../http.js';
import { toTimestamp, type World } from '../state.js';
import type { Attempt } from '../webhooks.js';
import type { Call, Route } from './route.js';

const DAY_MS = 24 * 60 * 60_000;

/** Newest first. */
function keptAttempts(world: World): Attempt[] {
  const fromMs = world.nowMs() - (world.isEnterprise ? 7 : 3) * DAY_MS;
  return world.webhooks.history.filter(({ sentAtMs }) => sentAtMs >= fromMs).sort((a, b) => Number(b.id - a.id));
}

function listDeliveries({ world, request }: Call): Reply {
  requireAppJwt(world, request);
  const { per_page = '30', cursor } = Object.fromEntries(request.url.searchParams);
  const left = keptAttempts(world).filter(({ id }) => !cursor || id <= BigInt(cursor.replace('v1_', '')));
  const page = left.slice(0, Math.min(Number(per_page), 100));
  const next = left[page.length];
  const link = next && `<${world.url}${request.url.pathname}?per_page=${per_page}&cursor=v1_${next.id}>; rel="next"`;
  return { status: 200, headers: link ? { link } : {}, body: page.map(attemptJson) };
}

function redeliver({ world, request, params }: Call): Reply {
  requireAppJwt(world, request);
  const attempt = keptAttempts(world).find(({ id }) => String(id) === params.delivery_id);
  if (!attempt) throw notFound();
  announce(attempt.delivery);
  return { status: 202, body: {} };
}

function attemptJson({ id, delivery: { guid, event, payload, status }, sentAtMs, isRedelivery }: Attempt) {
  const { action, installation, repository } = Object(payload);
  const answer = status !== null && status < 300 ? 'OK' : `Invalid HTTP Response: ${status}`;
  return {
    id,
    guid,
    delivered_at: toTimestamp(sentAtMs),
    redelivery: isRedelivery,
    duration: 0.1,
    status: status === null ? 'failed to connect to host' : answer,
    status_code: status ?? 0,
    event,
    action: action ?? null,
    installation_id: installation?.id ?? null,
    repository_id: repository?.id ?? null,
  };
}

export const DELIVERY_ROUTES: readonly Route[] = [
  { method: 'GET', path: '/app/hook/deliveries', handle: listDeliveries },
  { method: 'POST', path: '/app/hook/deliveries/{delivery_id}/attempts', handle: redeliver },
];
