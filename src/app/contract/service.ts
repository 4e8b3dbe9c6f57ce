import { z } from 'zod';

export const queueStatusSchema = z
  .object({
    paused: z.boolean(),
    waiting: z.int(),
    running: z.int(),
    setAside: z.int(),
    oldestWaitingSeconds: z.number(),
    workers: z.int(),
  })
  .meta({ id: 'QueueStatus' });

export const restoredSchema = z.object({
  createdAt: z.string().describe('When the backup was made.'),
  queue: queueStatusSchema,
});
