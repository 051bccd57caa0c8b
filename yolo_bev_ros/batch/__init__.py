"""Detection in picture and video files, with no tracking: the work of `yolo-bev detect`."""
