package lsp

import (
	"context"
	"hash/maphash"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"time"

	"github.com/secopslog/blueprint/internal/load"
	"github.com/secopslog/blueprint/internal/workspace"
)

// survey is what the disk holds, closely enough to tell what has changed.
type survey struct {
	// asked is the view's count of surveys when this one began.
	asked int
	// day decides which waivers have expired.
	day    string
	scopes map[scope]*scopeSurvey
	// links gives the target of each file that is a link.
	links map[string]string
}

type scopeSurvey struct {
	// folders are those of the Pulumi projects. Unsaved has those whose Pulumi.yaml is only in the editor.
	folders  map[string]stamp
	unsaved  map[string]bool
	settings stamp
	// head is the commit that is checked out. It is "" if git names none, and unless a file is open.
	head string
}

// stamp has hashes of some files. Times also tells of a change that was undone, which a check may have seen.
// Ages is of the files that are so new that they can change again without their times doing so.
type stamp struct{ texts, times, ages uint64 }

func (s stamp) plus(other stamp) stamp {
	return stamp{s.texts + other.texts, s.times + other.times, s.ages + other.ages}
}

// watchDisk surveys when the editor gives reason to, and now and then, since not every editor reports changed files
// and none reports a commit. The pauses keep that to a small share of a core.
func (s *server) watchDisk(ctx context.Context) {
	const shortestPause, longestPause, pausePerWork = 2 * time.Second, time.Minute, 100
	w := surveyor{seed: maphash.MakeSeed()}
	for ctx.Err() == nil {
		v, began := s.view(), time.Now()
		next := w.survey(ctx, v)
		if last, _ := s.surveys.get(); !reflect.DeepEqual(last, next) {
			s.surveys.set(next)
		}
		pause, cancel := context.WithTimeout(ctx, min(max(shortestPause, pausePerWork*time.Since(began)), longestPause))
		s.views.await(pause, func(later *view) bool { return later.surveys != v.surveys })
		cancel()
	}
}

type surveyor struct {
	seed maphash.Seed
	// known has the sums of this survey, and earlier those of the last, which spare it reading most files.
	known, earlier map[string]fileSum
	links          map[string]string
	// open has the folders of the open project files.
	open map[string]bool
}

type fileSum struct {
	size     int64
	modified time.Time
	sum      uint64
}

func (w *surveyor) survey(ctx context.Context, v *view) *survey {
	w.known, w.earlier, w.links = make(map[string]fileSum, len(w.known)), w.known, map[string]string{}
	w.open = map[string]bool{}
	for _, d := range v.documents {
		w.open[d.folder()] = w.open[d.folder()] || load.IsProjectFile(path.Base(d.name))
	}
	result := &survey{asked: v.surveys, day: time.Now().UTC().Format(time.DateOnly), scopes: map[scope]*scopeSurvey{}, links: w.links}
	for queue := v.scopes(); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if result.scopes[s] != nil {
			continue
		}
		found := &scopeSurvey{folders: map[string]stamp{}, unsaved: map[string]bool{}}
		result.scopes[s] = found
		var nested []scope
		w.walk(ctx, s, s.root, false, found, &nested)
		queue = append(queue, nested...)
		if s.git {
			found.settings = w.stamp(s.settingsFile()).plus(w.stamp(s.root))
		}
		if s.git && v.find(func(d *document) bool { return isPulumiFile(d.name) && s.holds(d.folder()) }) != nil {
			found.head = workspace.Head(ctx, s.root)
		}
	}
	return result
}

// timesOf gives the times that a survey would now find for a project.
func timesOf(ctx context.Context, s scope, folder string) uint64 {
	w := surveyor{seed: maphash.MakeSeed(), known: map[string]fileSum{}, links: map[string]string{}}
	found := &scopeSurvey{folders: map[string]stamp{}}
	w.walk(ctx, s, folder, false, found, new([]scope))
	return found.folders[folder].times
}

// walk adds up the files that a project above could read. It notes the projects, and the git repositories that hold any.
func (w *surveyor) walk(ctx context.Context, s scope, folder string, inProject bool, found *scopeSurvey, nested *[]scope) (sum stamp) {
	if ctx.Err() != nil {
		return sum
	}
	entries, _ := os.ReadDir(folder) // an unreadable folder just has none
	isProject := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && load.IsProjectFile(e.Name()) })
	if !isProject && w.open[folder] {
		isProject, found.unsaved[folder] = true, true
	}
	inProject = inProject || isProject
	before, isRepository := len(found.folders), false
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name == ".git":
			isRepository = true
		case entry.IsDir() && !s.alone && !load.InToolFolder(name):
			sum = sum.plus(w.walk(ctx, s, path.Join(folder, name), inProject, found, nested))
		case inProject && load.MayRead(name):
			name = path.Join(folder, name)
			sum = sum.plus(w.stamp(name))
			if entry.Type()&fs.ModeSymlink != 0 {
				w.links[name] = nameOf(name)
			}
		}
	}
	if isProject {
		found.folders[folder] = sum.plus(w.stamp(folder))
	}
	if isRepository && len(found.folders) > before {
		*nested = append(*nested, scope{root: folder, git: true})
	}
	return sum
}

// stamp takes a file or a folder.
func (w *surveyor) stamp(name string) (s stamp) {
	const usualTick, longestTick = 20 * time.Millisecond, 2 * time.Second
	info, err := os.Stat(name)
	if err != nil {
		return s
	}
	age := time.Since(info.ModTime()).Abs()
	if s.times = uint64(info.ModTime().UnixNano()); age < usualTick {
		s.ages = uint64(age)
	}
	if info.IsDir() {
		return s
	}
	known, seen := w.earlier[name]
	if !seen || known.size != info.Size() || !known.modified.Equal(info.ModTime()) {
		known = fileSum{info.Size(), info.ModTime(), maphash.Comparable(w.seed, [2]string{name, readText(name)})}
	}
	if s.texts = known.sum; age > longestTick {
		w.known[name] = known
	}
	return s
}
