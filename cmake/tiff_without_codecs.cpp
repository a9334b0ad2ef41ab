// A static libtiff lists every codec, and so would bring in eight more libraries, one of them under
// the GPL. kriga writes only LZW, which is libtiff's own. With these in their place, each of which
// declines, the linker takes none of the others from the archive.

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
using TIFF = struct tiff;
int TIFFInitJBIG(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitJPEG(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitLERC(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitLZMA(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitOJPEG(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitPixarLog(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitWebP(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitZIP(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFInitZSTD(TIFF* /*file*/, int /*scheme*/) { return 0; }
int TIFFJPEGIsFullStripRequired(TIFF* /*file*/) { return 0; }
}
// NOLINTEND(readability-identifier-naming)
