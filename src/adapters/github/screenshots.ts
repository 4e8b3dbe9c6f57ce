import type { Image, Issue } from '../../core/task.js';
import type { RepositoryClient } from './client.js';
import { type Download, downloadImage, missing } from './image-download.js';
import { imagesInHtml, imagesInMarkdown } from './image-links.js';
import { type Site, siteOf } from './site.js';

const MAX_IMAGES = 5;
/** More than can be kept, since some may fail. */
const MAX_DOWNLOADS = 10;
/** They are stored with the run, and sent with each model call. */
const MAX_TOTAL_BYTES = 8_000_000;
const MAX_EXPLAINED = 20;
const OVER_THE_LIMIT = `is left out: at most ${MAX_IMAGES}, of ${MAX_TOTAL_BYTES / 1e6} MB together, are shown`;

type Screenshots = Pick<Issue, 'images' | 'missingImages'>;

/**
 * Fetches the images that the approved Markdown shows. The HTML is GitHub's rendering of the texts as they stand now,
 * perhaps edited since, so it only lends signed links to those images and can add none.
 */
export async function fetchScreenshots(
  { apiUrl, signal }: Pick<RepositoryClient, 'apiUrl' | 'signal'>,
  approved: readonly string[],
  readHtml: () => Promise<string[]>,
): Promise<Screenshots> {
  const site = siteOf(apiUrl);
  const addresses = [...new Set(approved.flatMap(imagesInMarkdown))];
  if (addresses.length === 0) return {};
  const uploads = addresses.filter(site.uploadId);
  const signed = uploads.length > 0 ? signedLinks(site, await readHtml()) : null;

  const download = (address: string) => {
    const id = site.uploadId(address);
    if (!id) return missing('is not a file that was uploaded to GitHub');
    if (uploads.indexOf(address) >= MAX_DOWNLOADS) return missing(OVER_THE_LIMIT);
    // In a public repository, the image's own address serves too.
    return downloadImage(signed?.get(id) ?? address, site, signal);
  };
  return withinLimits(await Promise.all(addresses.map(download)));
}

function signedLinks(site: Site, html: readonly string[]): Map<string | null, string> {
  // The first link to an image wins, or a later comment could put a dead one in its place.
  return new Map(
    html
      .flatMap(imagesInHtml)
      .reverse()
      .map((link) => [site.uploadId(link), link]),
  );
}

function withinLimits(downloads: readonly Download[]): Screenshots {
  const images: Image[] = [];
  const sentences: string[] = [];
  const fits = (image: Image) =>
    images.length < MAX_IMAGES &&
    [...images, image].reduce((sum, { base64 }) => sum + Buffer.byteLength(base64, 'base64'), 0) <= MAX_TOTAL_BYTES;
  for (const [index, download] of downloads.entries()) {
    if (download.kind === 'image' && fits(download.image)) images.push(download.image);
    else sentences.push(`Screenshot ${index + 1} ${download.kind === 'image' ? OVER_THE_LIMIT : download.why}.`);
  }
  const unexplained = sentences.splice(MAX_EXPLAINED).length;
  return { images, missingImages: unexplained > 0 ? [...sentences, `And ${unexplained} more.`] : sentences };
}
