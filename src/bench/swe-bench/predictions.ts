import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { PatchPilotError } from '../../core/errors.js';
import { decodeText } from '../../core/text.js';
import { parseRows } from '../cases.js';
import { replaceFile } from '../files.js';

/** As `swebench.harness` reads them. */
const predictionSchema = z
  .object({ instance_id: z.string(), model_name_or_path: z.string(), model_patch: z.string().default('') })
  .transform((row) => ({ id: row.instance_id, row }));
type Prediction = z.infer<typeof predictionSchema>['row'];

/** The file of one model's predictions, which is also the record of how far a run has come. */
export class Predictions {
  private constructor(
    readonly path: string,
    private readonly author: string,
    private readonly rows: Prediction[],
  ) {}

  static async open(path: string, model: string): Promise<Predictions> {
    // The harness names a folder and a file after it.
    const author = `patchpilot__${model.replace(/[^\w.-]+/g, '__')}`;
    const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return Buffer.alloc(0);
      throw new PatchPilotError('usage', `${path} cannot be read (${error.code}).`, 'Check --out.');
    });
    const text = decodeText(bytes);
    const rows = text.trim() ? parseRows(predictionSchema, text, path).map(({ row }) => row) : [];
    const other = rows.find((row) => row.model_name_or_path !== author);
    if (other) {
      const message = `${path} holds the predictions of ${other.model_name_or_path}, not of ${author}.`;
      throw new PatchPilotError('usage', message, 'Give each model its own --out.');
    }
    const predictions = new Predictions(path, author, rows);
    await predictions.save();
    return predictions;
  }

  /** Empty where no fix was verified; nothing where there is no prediction yet. */
  patchFor(id: string): string | undefined {
    return this.rows.find((row) => row.instance_id === id)?.model_patch;
  }

  async add(id: string, patch: string): Promise<void> {
    this.rows.push({ instance_id: id, model_name_or_path: this.author, model_patch: patch });
    await this.save();
  }

  /** In ASCII, because the harness opens the file in the locale's encoding. */
  private save(): Promise<void> {
    const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const lines = this.rows.map((row) => `${JSON.stringify(row).replace(/[^ -~]/g, escaped)}\n`);
    return replaceFile(this.path, lines.join(''));
  }
}
