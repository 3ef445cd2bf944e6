import type { Attachment } from '../task/messages';
import { send } from './dom';

const mostMegabytes = 20;

/** Reads the images among pasted or dropped files. The person is told of any other file, and of one that is too large. */
export async function readImages(files: File[]): Promise<Attachment[]> {
  const fits = ({ type, size }: File): boolean => type.startsWith('image/') && size <= mostMegabytes * 1024 * 1024;
  for (const { name } of files.filter((file) => !fits(file))) {
    send({
      type: 'warn',
      text: `${name} was not attached. Paste an image of up to ${mostMegabytes} MB, or use the Attach button.`,
    });
  }
  return Promise.all(
    files.filter(fits).map(
      (file) =>
        new Promise<Attachment>((resolve) => {
          const reader = new FileReader();
          reader.addEventListener('load', () => resolve({ uri: reader.result as string, name: file.name }));
          reader.readAsDataURL(file);
        }),
    ),
  );
}
