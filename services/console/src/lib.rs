//! Umpire's HTTP side: health, metrics and the web page.
