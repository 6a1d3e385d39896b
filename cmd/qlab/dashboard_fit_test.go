package main

import (
	"encoding/base64"
	"fmt"
	"os"
)

func init() {
	stories = append(stories, story{name: "fit a file", provoked: []string{"400", "422"}, play: func(b *tab) {
		sample := func(name string) []byte {
			content, err := os.ReadFile("../../testdata/fits/" + name)
			b.must("reading "+name, err)
			return content
		}
		b.open("/fit")
		b.choose("[name=experiment_name]", "t1_measurement")
		b.fitFile("t1.npz", sample("t1.npz"))
		b.see("#run .estimate", "25.0")
		b.fitFile("decay.csv", sample("t1_cal_points.csv"))
		b.see("#run [data-finding]", "reference points")
		b.fitFile("run.h5", []byte("\x89HDF\r\n\x1a\n\x00\x00"))
		b.see("form [role=alert]", "HDF5")

		b.choose("[name=experiment_name]", "ramsey_measurement")
		b.fill("[name=params]", "artificial_detuning=2, drive_freq=5")
		b.fitFile("short.csv", sample("ramsey_short_window.csv"))
		b.see("#run .doubtful", "not usable")
		b.click("#run [data-tool=set_calibration] button")
		b.see("#applied", "5.0002")
	}})
}

func (b *tab) fitFile(name string, content []byte) {
	b.t.Helper()
	b.until(fmt.Sprintf(`(chosen => {
		chosen.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], %q));
		return %s.files = chosen.files;
	})(new DataTransfer())`, base64.StdEncoding.EncodeToString(content), name, element("input[type=file]")))
	b.until("!" + element("form[aria-busy]"))
	b.click("form[data-tool=fit_data] .primary")
}
