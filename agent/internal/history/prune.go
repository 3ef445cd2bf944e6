package history

import (
	"os"
	"time"
)

// Prune deletes the tasks that were last active before a time, unless they are held or keep wants them.
// A record that can't be read is left for the person to look at.
func (s Store) Prune(before time.Time, keep func(Header) bool) error {
	headers, _ := s.List()
	for _, header := range headers {
		if !header.Updated.Before(before) || keep(header) {
			continue
		}
		log, err := s.Open(header.ID)
		if err != nil {
			continue
		}
		// Another server may have used it since the list was made.
		if latest, _ := s.readHeader(header.ID); latest.Updated.Equal(header.Updated) {
			err = os.RemoveAll(s.path(header.ID, ""))
		}
		log.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
