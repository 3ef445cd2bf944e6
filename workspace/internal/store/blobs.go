package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"tenon/internal/statefile"
	"tenon/workspace/internal/blob"
)

// A blob is a file named by its sum, or part of a pack. A pack is one file for many blobs, which then cost one sync.
// Its first line is a sealed list of Packed, and the bytes of those blobs follow in order.
const (
	packPrefix = "pack-"
	// mostLoose is the most new blobs that get a file each.
	mostLoose = 16
)

// Packed is a blob in the list of a pack or of the journal.
type Packed struct {
	Sum  blob.Sum `json:"sum"`
	Size int      `json:"size"`
}

// Pack lists the blobs, and returns their bytes in the same order.
func (b Blobs) Pack() (list []Packed, parts [][]byte) {
	for sum, data := range b {
		list, parts = append(list, Packed{sum, len(data.Data)}), append(parts, data.Bytes())
	}
	return list, parts
}

// ReadBlob reads the blob that a folder holds in a file of its own, and checks it.
func ReadBlob(dir string, sum blob.Sum) (*blob.Blob, error) {
	data, err := os.ReadFile(filepath.Join(dir, sum.String()))
	return checked(sum, data, err)
}

func checked(sum blob.Sum, data []byte, err error) (*blob.Blob, error) {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%w: blob %.12s is missing", ErrDamaged, sum)
	} else if err != nil {
		return nil, err
	}
	if b := blob.Adopt(data); b.Sum() == sum {
		return b, nil
	}
	return nil, fmt.Errorf("%w: blob %.12s has changed", ErrDamaged, sum)
}

// blobFolder knows where each blob of a folder is.
type blobFolder struct {
	dir    string
	places map[blob.Sum]blobPlace
	files  map[string]bool // all that it holds, with whatever a crash left
}

type blobPlace struct {
	file         string
	offset, size int64 // in a pack
}

func (p blobPlace) packed() bool { return strings.HasPrefix(p.file, packPrefix) }

func openBlobs(dir string) (*blobFolder, error) {
	f := &blobFolder{dir: dir, places: map[blob.Sum]blobPlace{}, files: map[string]bool{}}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		var sum blob.Sum
		if f.files[entry.Name()] = true; sum.UnmarshalText([]byte(entry.Name())) == nil {
			f.places[sum] = blobPlace{file: entry.Name()}
		} else if strings.HasPrefix(entry.Name(), packPrefix) && err == nil {
			// What a damaged or removed pack held is missed when it is needed.
			if err = f.readList(entry.Name()); errors.Is(err, ErrDamaged) || errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return f, err
}

func (f *blobFolder) readList(pack string) error {
	file, err := os.Open(filepath.Join(f.dir, pack))
	if err != nil {
		return err
	}
	defer file.Close()
	line, err := bufio.NewReader(file).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var list []Packed
	if err := Unseal(line, &list); err != nil {
		return err
	}
	f.notePack(pack, len(line), list)
	return nil
}

func (f *blobFolder) notePack(pack string, offset int, list []Packed) {
	f.files[pack] = true
	for _, b := range list {
		f.places[b.Sum] = blobPlace{pack, int64(offset), int64(b.Size)}
		offset += b.Size
	}
}

func (f *blobFolder) read(sum blob.Sum) (*blob.Blob, error) {
	place := f.places[sum]
	if !place.packed() {
		return ReadBlob(f.dir, sum)
	}
	file, err := os.Open(filepath.Join(f.dir, place.file))
	if err != nil {
		return checked(sum, nil, err)
	}
	defer file.Close()
	data := make([]byte, place.size)
	_, err = file.ReadAt(data, place.offset)
	return checked(sum, data, err)
}

// write durably stores those of the blobs that the folder lacks.
func (f *blobFolder) write(blobs Blobs) error {
	fresh := maps.Clone(blobs)
	maps.DeleteFunc(fresh, func(sum blob.Sum, _ *blob.Blob) bool { return f.places[sum].file != "" })
	switch {
	case len(fresh) == 0:
		return nil
	case len(fresh) > mostLoose:
		return f.writePack(fresh)
	}
	var group errgroup.Group // at once, so that the file system can commit the syncs together
	for sum, b := range fresh {
		f.files[sum.String()] = true
		group.Go(func() error {
			return statefile.Write(filepath.Join(f.dir, sum.String()), statefile.Synced, b.Bytes())
		})
	}
	if err := errors.Join(group.Wait(), statefile.SyncFolder(f.dir)); err != nil {
		return err
	}
	for sum := range fresh {
		f.places[sum] = blobPlace{file: sum.String()}
	}
	return nil
}

func (f *blobFolder) writePack(blobs Blobs) error {
	list, parts := blobs.Pack()
	line, err := Seal(list)
	if err != nil {
		return err
	}
	pack := packPrefix + NewID()
	f.files[pack] = true
	if err := statefile.Write(filepath.Join(f.dir, pack), statefile.Synced, slices.Insert(parts, 0, line)...); err != nil {
		return err
	}
	if err := statefile.SyncFolder(f.dir); err != nil {
		return err
	}
	f.notePack(pack, len(line), list)
	return nil
}

func (f *blobFolder) hasPack() bool {
	for file := range f.files {
		if strings.HasPrefix(file, packPrefix) {
			return true
		}
	}
	return false
}

// keepOnly removes each file that holds none of the needed blobs.
func (f *blobFolder) keepOnly(needed []blob.Sum) {
	kept := map[string]bool{}
	for _, sum := range needed {
		kept[f.places[sum].file] = true
	}
	maps.DeleteFunc(f.places, func(_ blob.Sum, place blobPlace) bool { return !kept[place.file] })
	for file := range f.files {
		if !kept[file] {
			_ = os.Remove(filepath.Join(f.dir, file)) // if it stays, the next owner tries again
			delete(f.files, file)
		}
	}
}
